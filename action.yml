name: jitreview
description: Reviews the Java in a pull request, with a few ranked comments and one summary.
branding:
  icon: eye
  color: orange

inputs:
  token:
    description: Needs `contents` read and, to comment, `pull-requests` write.
    default: ${{ github.token }}
  max-comments:
    description: The most inline comments to keep open. Outranks the settings file, whose default is 5.
    default: ""
  fail-on:
    description: Fail the step on such a finding (inline, any, a rule, or never). Outranks the settings file.
    default: ""
  settings:
    description: The settings file, if it is not .jitreview.toml. It is read from the base commit.
    default: ""
  always-summarize:
    description: Post the summary comment even when there are no findings.
    default: "false"
  resolve-fixed:
    description: Resolve the conversation on a finding that is fixed. Needs `contents` write.
    default: "false"
  dry-run:
    description: Print what would be posted, and post nothing.
    default: "false"
  deep:
    description: Ask a pretrained model about the likeliest slips. It installs torch and downloads the model.
    default: "false"
  cache:
    description: Keep the installation and the project index in the Actions cache.
    default: "true"

outputs:
  findings:
    description: The number of findings, without the dismissed ones.
    value: ${{ steps.review.outputs.findings }}
  new-comments:
    description: The number of inline comments that this run posted.
    value: ${{ steps.review.outputs.new-comments }}
  dismissed:
    description: The number of findings whose conversation is resolved.
    value: ${{ steps.review.outputs.dismissed }}
  fixed:
    description: The number of findings that had a comment and are gone.
    value: ${{ steps.review.outputs.fixed }}
  skipped:
    description: The number of Java files that were not reviewed, or not in full.
    value: ${{ steps.review.outputs.skipped }}
  risk:
    description: The risk of the change, from 0 to 1. Empty if there is none to give.
    value: ${{ steps.review.outputs.risk }}
  json-report:
    description: The path of the JSON report.
    value: ${{ steps.review.outputs.json-report }}
  markdown-report:
    description: The path of the summary.
    value: ${{ steps.review.outputs.markdown-report }}
  sarif-report:
    description: The path of the SARIF report. Empty where an upload would count for the default branch.
    value: ${{ steps.review.outputs.sarif-report }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.12"
        # The job's other steps keep the Python that they had.
        update-environment: false

    - id: install
      name: Name the installation
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        DEEP: ${{ inputs.deep }}
      run: |
        if [ "$DEEP" = true ]; then extras="[deep]"; else extras=; fi
        folder="$RUNNER_TEMP/jitreview-install"
        if [ "$RUNNER_OS" = Windows ]; then scripts=Scripts; else scripts=bin; fi
        mkdir -p "$RUNNER_TEMP/jitreview-index"
        cd "$GITHUB_ACTION_PATH"
        # By content, since a tag or a branch of the action can move.
        digest=$({
          echo "$PYTHON $folder $extras"
          find pyproject.toml bot models -type f -not -name '*.pyc' | sort | xargs git hash-object
        } | git hash-object --stdin)
        {
          echo "folder=$folder"
          echo "extras=$extras"
          echo "python=$folder/$scripts/python"
          echo "libraries=$(dirname "$PYTHON")/../lib"
          echo "key=jitreview-$RUNNER_OS-$RUNNER_ARCH-$digest"
          echo "index=$RUNNER_TEMP/jitreview-index"
        } >> "$GITHUB_OUTPUT"

    - id: cache
      if: inputs.cache == 'true'
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.install.outputs.folder }}
        key: ${{ steps.install.outputs.key }}

    - name: Install jitreview
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        # Outside the hosted runners' own folder, this Python does not find its shared library.
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        PYTHON: ${{ steps.python.outputs.python-path }}
        EXTRAS: ${{ steps.install.outputs.extras }}
        FOLDER: ${{ steps.install.outputs.folder }}
        INSTALLED_PYTHON: ${{ steps.install.outputs.python }}
      # Without -I, a pip.py or venv.py in the checkout would run.
      run: |
        "$PYTHON" -I -m venv "$FOLDER"
        "$INSTALLED_PYTHON" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH$EXTRAS"

    # Saved at once: at the end of the job, later steps could have changed it, or failed.
    - if: inputs.cache == 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.install.outputs.folder }}
        key: ${{ steps.install.outputs.key }}

    # The index of any earlier commit will do: only the files that differ from it are read.
    - id: index
      if: inputs.cache == 'true'
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.install.outputs.index }}
        key: index-${{ steps.install.outputs.key }}-${{ github.sha }}
        restore-keys: index-${{ steps.install.outputs.key }}-

    - id: review
      name: Review
      shell: bash
      env:
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        INSTALLED_PYTHON: ${{ steps.install.outputs.python }}
        JITREVIEW_CACHE: ${{ steps.install.outputs.index }}
        GITHUB_TOKEN: ${{ inputs.token }}
        MAX_COMMENTS: ${{ inputs.max-comments }}
        FAIL_ON: ${{ inputs.fail-on }}
        SETTINGS: ${{ inputs.settings }}
        ALWAYS_SUMMARIZE: ${{ inputs.always-summarize }}
        RESOLVE_FIXED: ${{ inputs.resolve-fixed }}
        DRY_RUN: ${{ inputs.dry-run }}
        DEEP: ${{ inputs.deep }}
      run: |
        options=(--reports "$(mktemp -d "$RUNNER_TEMP/jitreview-reports.XXXXXX")")
        value() { if [ -n "$2" ]; then options+=("--$1=$2"); fi; }
        switch() {
          case "$2" in
            true) options+=("--$1") ;;
            false | "") ;;
            *) echo "jitreview: the input $1 must be true or false" >&2; exit 2 ;;
          esac
        }
        value max-comments "$MAX_COMMENTS"
        value fail-on "$FAIL_ON"
        value settings "$SETTINGS"
        switch always-summarize "$ALWAYS_SUMMARIZE"
        switch resolve-fixed "$RESOLVE_FIXED"
        switch dry-run "$DRY_RUN"
        switch deep "$DEEP"
        "$INSTALLED_PYTHON" -I -X utf8 -m jitreview pr "${options[@]}"

    # Also when a finding has failed the review.
    - if: always() && inputs.cache == 'true' && steps.index.outcome == 'success' && steps.index.outputs.cache-hit != 'true'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.install.outputs.index }}
        key: index-${{ steps.install.outputs.key }}-${{ github.sha }}
