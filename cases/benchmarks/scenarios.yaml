# yaml-language-server: $schema=../schemas/scenario.json
format: 1
scenarios:
  - id: cold-start
    title: From starting the process to the first tool result
    cold: true
    steps:
      - role: function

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
    steps:
      - role: function

  - id: overlap
    title: Sixteen reads at once, each of which takes the backend 10 ms
    warmup: 2
    repeat: 15
    steps:
      - role: function
        overlap: 16
        replies: [{ delayMs: 10 }]

  - id: large-result
    title: A listing of 30,000 functions
    warmup: 1
    repeat: 5
    steps:
      - role: functions
        replies: [{ rows: 30000 }]

  - id: soak
    title: Memory growth over many reads and writes
    warmup: 250
    repeat: 1000
    steps:
      - role: function
      - role: set-comment

  - id: task
    title: Open, list, and twice give up on a slow decompile after one second and ask for a small one
    backendProcess: analyzeHeadless
    fixture: slow-decompile
    steps:
      - role: open
      - role: functions
      - &slow-decompile
        role: decompile
        of: slow_function
        replies: [{ delayMs: 5000 }]
        cancelAfter: 1
      - &small-decompile
        role: decompile
        of: small_function
      - *slow-decompile
      - *small-decompile
