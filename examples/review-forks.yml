# Copy to .github/workflows/ to comment on pull requests from forks too.
# This job holds a token that can write. Add no step that checks out, builds or runs the pull request.
name: Review

on:
  pull_request_target: # zizmor: ignore[dangerous-triggers] the pull request is only read, as git objects

permissions: {}

concurrency:
  group: jitreview-${{ github.event.pull_request.number }}

jobs:
  review:
    name: jitreview
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # to comment
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: OWNER/jitreview@main # zizmor: ignore[unpinned-uses] put a full commit id here
        with:
          # Any workflow on the default branch can write to the cache that this job would run code from.
          cache: false
