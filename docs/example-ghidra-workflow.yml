# Gates a server that holds or launches Ghidra. It takes the harness from a submodule at vendor/ghidra-mcp-harness, and
# the server's command from the ghidra-harness.yaml that `init` wrote.
name: Gate the server's answers

on: pull_request

permissions:
  contents: read

jobs:
  answers:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          submodules: true
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 21
      - name: Install Ghidra
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download Ghidra_12.1.2_build --repo NationalSecurityAgency/ghidra --pattern 'ghidra_*.zip' --dir "$RUNNER_TEMP"
          unzip -q "$RUNNER_TEMP"/ghidra_*.zip -d "$RUNNER_TEMP/ghidra"
          echo "GHIDRA_INSTALL_DIR=$(echo "$RUNNER_TEMP"/ghidra/ghidra_*)" >>"$GITHUB_ENV"
      # The server has no network during the run, so fetch here whatever it would download.
      - run: pip install .
      - uses: ./vendor/ghidra-mcp-harness
        with:
          server: default
