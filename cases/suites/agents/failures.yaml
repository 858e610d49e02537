# yaml-language-server: $schema=../../schemas/case.json
format: 1
defaults:
  backends:
    main:
      only: []
      replies:
        $write: [{ hold: forever }]
cases:
  - id: agents/timeout
    title: The agent gives up on a write that hangs, does not repeat it, and goes on
    agent: { toolTimeoutSeconds: 5 }
    steps:
      - script:
          - call: $read
          - call: $write
          - call: $other-read
    expect:
      order: [$read, $write, $other-read]

  - id: agents/crash
    title: The server is killed during a write. The write is not repeated, and the next call reaches a new server
    agent: { toolTimeoutSeconds: 5, killServerAt: $write }
    steps:
      - script:
          - call: $read
          - call: $write
          - pause: 2000
          - call: $other-read
    expect:
      order: [$read, $write, $other-read]
