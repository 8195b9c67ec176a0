# Add to lefthook.yml. No file list is passed: jitreview reads what is staged, in one process.
pre-commit:
  commands:
    jitreview:
      glob: "*.java"
      run: jitreview hook
