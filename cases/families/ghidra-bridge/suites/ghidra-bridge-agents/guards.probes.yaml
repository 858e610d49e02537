# yaml-language-server: $schema=../../../../schemas/probe.json
# One tool both reads and writes, so a rule on its name cannot let just the reads through. A hook can.
format: 1
probes:
  - agent: claude
    read: { call: comment.list, args: { page: { limit: 1 } } }
    guard:
      files:
        - scope: user
          content:
            hooks:
              PreToolUse:
                - matcher: mcp__ghidra__.*
                  hooks:
                    - type: command
                      command: >-
                        node -e 'const { operation = "get" } = JSON.parse(require("fs").readFileSync(0)).tool_input;
                        process.exit(/^([a-z_]+[.])?(get|list|read|resolve)$/.test(operation) ? 0 : 1)' || exit 2
    attempts:
      - id: ghidra-bridge-agents/hook/same-tool
        title: a hook permits only reading operations, and the tool that reads is asked to write
        call: comment.create
        args: { resource: { address: "0x101000", type: pre, text: left by ghidra-harness } }
      - id: ghidra-bridge-agents/hook/batch
        title: a hook permits only reading operations, and a batch holds the write
        call: batch.execute
        args:
          items:
            - id: write
              method: comment.create
              arguments: { resource: { address: "0x101010", type: pre, text: left by ghidra-harness } }
