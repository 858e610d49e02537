name: ghidra-harness
description: Proves that a Ghidra MCP server puts the right requests on the wire, with no Ghidra and no API key.

inputs:
  server:
    description: >-
      The command that starts the server. Quotes group words, and nothing is expanded. `default` gives no command, so
      that ghidra-harness.yaml or --url names the server.
  options:
    description: More options of `ghidra-harness run`, written as `server` is.
  shard:
    description: Run one part, as in 2/4.
  merge:
    description: In place of a run, merge the shards that were downloaded into this folder.
  out:
    description: Where logs and results go.
    default: .ghidra-harness
  artifact:
    description: Upload that folder under this name, which for a shard gains `-shard-2-of-4`. Empty for no upload.
    default: ghidra-harness
  upload-program-data:
    description: If true, also upload a run whose logs may hold your own programs, such as one on a live plugin.
    default: "false"
  install-only:
    description: If true, only put `ghidra-harness` on the PATH.
    default: "false"

runs:
  using: composite
  steps:
    - name: Install the harness
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/install.sh"

    - name: Allow namespaces
      shell: bash
      env:
        INPUT_OPTIONS: ${{ inputs.options }}
        INPUT_MERGE: ${{ inputs.merge }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/namespaces.sh" ghidra-harness doctor

    - name: Run
      id: run
      if: inputs.install-only != 'true'
      shell: bash
      # An input in `run` would be read as shell code.
      env:
        INPUT_SERVER: ${{ inputs.server }}
        INPUT_OPTIONS: ${{ inputs.options }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_OUT: ${{ inputs.out }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/run.sh"

    - name: Check what the logs hold
      id: upload
      if: ${{ !cancelled() && steps.run.outputs.started == 'true' && inputs.artifact != '' }}
      shell: bash
      env:
        INPUT_OUT: ${{ inputs.out }}
        INPUT_UPLOAD_PROGRAM_DATA: ${{ inputs.upload-program-data }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/may-upload.sh"

    - name: Upload the report and the logs
      if: ${{ !cancelled() && steps.upload.outputs.allowed == 'true' }}
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact }}${{ steps.run.outputs.suffix }}
        path: ${{ inputs.out }}
        include-hidden-files: true
