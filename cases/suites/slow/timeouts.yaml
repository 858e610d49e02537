# yaml-language-server: $schema=../../schemas/case.json
format: 1
defaults:
  slow: true
  backends: { main: { only: [] } }
cases:
  - id: slow/write-times-out
    title: A write that outlasts a patience of a minute is not sent again
    watch: 10.3
    steps:
      - call: $comment
        replies: [{ delayMs: 65000, times: 1 }]
        within: 90
        expect: { forwarded: true }
      - { call: $other-read, expect: { forwarded: true, result: { intact: true } } }
