# yaml-language-server: $schema=../../schemas/case.json
format: 1
cases:
  - id: faults/plugin-starts-later
    title: A server that starts before Ghidra stays up, reports that calls fail, and works once the plugin is there
    slow: true
    ready: initialized
    backends: { main: { only: [], stopped: true } }
    steps:
      - { rpc: tools/list, expect: { tools: { include: [$read] } } }
      - { call: $read, within: 20, expect: &fails { result: { error: true } } }
      - { call: $write, ifOffered: true, within: 20, expect: *fails }
      - { start: main, connect: true }
      - { call: $write, ifOffered: true, expect: { forwarded: true } }
      - { call: $read, expect: { forwarded: true } }
