# yaml-language-server: $schema=../../schemas/case.json
format: 1
cases:
  - id: faults/timeout
    title: A slow reply is given 25 s, and a write that outlasts the server's patience is not sent again
    covers: [GhidraMCP#79]
    backends: { main: { only: [] } }
    wants: [auth-token, debug-log]
    alsoOnSocket: true
    slow: true
    watch: 10.3
    steps:
      # Many servers give up after 30 s, and the reply comes well after that.
      - &late
        call: $comment
        ifOffered: true
        background: write
        replies: [{ delayMs: 32000, times: 1 }]
        within: 110
        expect: { forwarded: true, waits: 25 }
      - { <<: *late, call: $get-write, background: get-write }
      - { <<: *late, call: $read, background: read, expect: { waits: 25 } }
