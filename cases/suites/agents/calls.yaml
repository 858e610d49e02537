# yaml-language-server: $schema=../../schemas/case.json
# Each case runs for each agent and transport, as agents/AGENT/TRANSPORT/NAME. A short schema keeps a run cheap.
format: 1
cases:
  - id: agents/round-trip
    title: The result of a read feeds a write
    covers: [GhidraMCP#42, GhidraMCP#21, wandb-mcp-server#70]
    backends:
      main:
        only: []
        replies:
          $lookup:
            - json: { name: FUN_7c1e, address: "0040114a" }
    steps:
      - script:
          - call: $lookup
            args: { $key: "0x40114a" }
            keep: { name: 'FUN_\w+' }
          - call: $write
            args: { $text: "{{name}}" }
    expect:
      order: [$lookup, $write]
      requests:
        - route: $write
          args: { $text: FUN_7c1e }

  - id: agents/offered
    title: The agent connects, and offers the model every tool
    steps:
      - script: [{ offered: every-tool }]

  - id: agents/parallel
    title: Calls of one turn each arrive once, and each result returns to its own call
    covers: [ghidra-mcp#91]
    backends:
      main:
        only: []
        replies:
          $lookup: [{ json: { name: piece_slow }, delayMs: 300 }]
          $read: [{ json: { comment: piece_medium }, delayMs: 150 }]
          $other-read: [{ json: { methods: [piece_quick] } }]
    steps:
      - script:
          - parallel:
              - { call: $lookup, args: { $key: "0x40114a" }, keep: { first: 'piece_\w+' } }
              - { call: $read, keep: { second: 'piece_\w+' } }
              - { call: $other-read, keep: { third: 'piece_\w+' } }
          - call: $comment
            args: { $text: "{{first}} {{second}} {{third}}" }
    expect:
      requests:
        - { route: $comment, args: { $text: piece_slow piece_medium piece_quick } }

  - id: agents/large-result
    title: The model is shown both ends of a listing of 2,000 functions (90 KB)
    backends:
      main:
        only: []
        replies:
          $read: [{ rows: 2000 }]
    steps:
      - script:
          - call: $read
            keep: { head: 'function_0\b', tail: 'function_1999\b' }
          - call: $comment
            args: { $text: "{{head}} {{tail}}" }
    expect:
      requests:
        - { route: $comment, args: { $text: function_0 function_1999 } }
