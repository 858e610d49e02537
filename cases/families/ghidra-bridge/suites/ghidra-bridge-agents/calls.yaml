# yaml-language-server: $schema=../../../../schemas/case.json
format: 1
cases:
  - id: ghidra-bridge-agents/round-trip
    title: The result of one operation feeds a write by another
    transports: [http]
    steps:
      - script:
          - call: function.list
            args: { page: { limit: 1 } }
            keep: { entry: '"entry": ?"([^"]+)"' }
          - call: comment.upsert
            args: { resource: { address: "{{entry}}", type: post, text: left by ghidra-harness } }
