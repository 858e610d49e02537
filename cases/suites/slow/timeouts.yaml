# yaml-language-server: $schema=../../schemas/case.json
format: 1
defaults:
  slow: true
  backends: { main: { only: [] } }
cases:
  - id: slow/write-times-out
    title: A write that outlasts the server's patience is not sent again
    steps:
      - call: $comment
        replies: [{ delayMs: 36000, times: 1 }]
        within: 60
        expect: { forwarded: true }
      - { call: $other-read, expect: { forwarded: true, result: { intact: true } } }
