# yaml-language-server: $schema=../schemas/scenario.json
format: 1
scenarios:
  - id: cold-start
    title: From starting the process to the first tool result
    cold: true
    steps:
      - &small-read
        call: /get_function_by_address
        args: { address: "0x40114a" }

  - id: catalog
    title: List every tool
    warmup: 3
    repeat: 20
    steps:
      - rpc: tools/list

  - id: latency
    title: One small read at a time
    warmup: 100
    repeat: 500
    steps: [*small-read]

  - id: overlap
    title: Sixteen reads at once, each of which takes the backend 10 ms
    warmup: 2
    repeat: 15
    steps:
      - <<: *small-read
        overlap: 16
        replies: [{ delayMs: 10 }]

  - id: large-result
    title: A listing of 30,000 functions
    warmup: 1
    repeat: 5
    steps:
      - call: /list_functions
        replies: [{ rows: 30000 }]

  - id: soak
    title: Memory growth over many reads and writes
    warmup: 250
    repeat: 1000
    steps:
      - *small-read
      - call: /set_comment
        args: { address: "0x40114a", comment: checked }

  - id: task
    title: Open, list, and twice give up on a slow decompile after one second and ask for a small one
    backendProcess: analyzeHeadless
    steps:
      - call: /open_program
        args: { path: /imports/other.elf }
      - call: /list_functions
      - &slow-decompile
        call: /decompile_function
        args: { address: "0x401192" }
        replies: [{ delayMs: 5000 }]
        cancelAfter: 1
      - &small-decompile
        call: /decompile_function
        args: { address: "0x401136" }
      - *slow-decompile
      - *small-decompile
