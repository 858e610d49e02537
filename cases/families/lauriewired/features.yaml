# yaml-language-server: $schema=../../schemas/case.json
# How `init` tells what a server has of this target. ../ghidra-mcp/features.yaml has the rules.
format: 1
cases:
  - { id: has/stdio, steps: [{ rpc: tools/list }] }
  - id: has/sse
    transports: [sse]
    ready: listening
    steps: [{ http: { method: OPTIONS }, expect: { http: { headers: {} } } }] # Any answer will do.
