- id: jitreview
  name: jitreview
  description: Review the staged Java change, or the range given by --from-ref and --to-ref.
  entry: jitreview hook
  language: python
  types: [java]
  # The lines of a change are ranked against each other, so one process must see them all.
  pass_filenames: false
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: jitreview-files
  name: jitreview (whole files)
  description: Review whole Java files. Use this one with --all-files, where nothing is staged.
  entry: jitreview hook
  language: python
  types: [java]
  require_serial: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
