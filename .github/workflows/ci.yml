name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 20
          cache: npm
      # .ci/nodes fetches the oldest and the newest Node with it, and .ci/action fetches actionlint.
      - uses: mamba-org/setup-micromamba@v2
      - name: Allow the sandbox's namespaces
        run: bash .github/action/namespaces.sh
      - run: .ci/run
