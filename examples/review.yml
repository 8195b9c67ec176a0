# Copy to .github/workflows/. Pull requests from forks get annotations instead of comments.
name: Review

on:
  pull_request:
  merge_group:
  # A cache made on the default branch serves every pull request; one made on a pull request serves only that.
  push:
    branches: [main]

permissions: {}

# Two runs at once could both find that a comment is missing. They queue, so that none is cut off mid-write.
concurrency:
  group: jitreview-${{ github.ref }}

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
