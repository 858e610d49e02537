# yaml-language-server: $schema=../../schemas/case.json
format: 1
# Each case ends with a call that works: the server must recover. The cases then watch together for a late retry.
defaults:
  backends: { main: { only: [] } }
  wants: [auth-token, debug-log]
  shared: true
  alsoOnSocket: true
  watch: 10.3
cases:
  - id: faults/write/status-5xx
    title: A write answered with a server error is not sent again
    everyRevision: true
    covers: [write-retried-on-5xx]
    steps:
      - &write
        call: $write
        replies: [{ status: 500, text: broken }]
        within: 15 # A server that sends it again after a pause has to get that far.
        expect: &failsOnce { forwarded: true, result: { error: true } }
      - { <<: *write, replies: [{ status: 503, text: busy, headers: { Retry-After: "0" } }] }
      - { <<: *write, replies: [{ status: 502, text: no gateway }] }
      - { <<: *write, replies: [{ status: 504, text: too late }] }
      - &works { call: $read, expect: { forwarded: true, result: { intact: true } } }
  - id: faults/write/late-retry
    title: A write that was reported as failed is not sent again in the background
    steps:
      - *write
      - { <<: *write, replies: [{ status: 501, text: not here }] }
      - { <<: *write, replies: [{ status: 503, text: busy, headers: { Retry-After: "3" } }] }
      - { <<: *write, replies: [{ fault: drop-after-read }] }
      - *works
  - id: faults/write/dropped
    title: A write whose connection drops after it was read is not sent again
    everyRevision: true
    covers: [write-resent-after-drop-tcp]
    steps:
      - { <<: *write, replies: [{ fault: drop-after-read }] }
      - *works
  - id: faults/write/unknown-outcome
    title: When the connection drops after a write was read, the result says that the change may have been made
    level: should
    steps:
      - <<: *write
        replies: [{ fault: drop-after-read }]
        expect: { forwarded: true, result: { admitsDoubt: true } }
      - *works
  - id: faults/write/dropped-unread
    title: A write whose connection drops while it is sent is not sent again, as the bridge cannot know how far it got
    steps:
      - <<: *write
        replies: [{ fault: drop-before-read }]
        expect: { requests: [{ route: $write }], result: { error: true } }
      - *works
  - id: faults/write/broken-reply
    title: A write whose reply is cut short or is not HTTP is reported, and not sent again
    steps:
      - { <<: *write, replies: [{ fault: short-body }] }
      - { <<: *write, replies: [{ fault: bad-http }] }
      - { <<: *write, replies: [{ fault: bad-utf8 }], level: should, expect: { forwarded: true } }
      - *works
  - id: faults/write/status-4xx
    title: A write that is refused is reported, and not sent again
    everyRevision: true
    steps:
      - { <<: *write, replies: [{ status: 401, json: { error: Unauthorized } }] }
      - { <<: *write, replies: [{ status: 404, text: "<h1>404 Not Found</h1>" }] }
      - { <<: *write, replies: [{ status: 408, text: too slow }] }
      - { <<: *write, replies: [{ status: 409, text: locked }] }
      - { <<: *write, replies: [{ status: 429, text: later, headers: { Retry-After: "0" } }] }
      - *works
  - id: faults/write/get-status-5xx
    title: A GET that changes state is not sent again after a server error
    slow: true
    alsoOnSocket: false
    steps:
      - { call: $get-write, replies: [{ status: 500, text: broken }], expect: *failsOnce }
      - *works
  - id: faults/write/get-dropped
    title: A GET that changes state is not sent again after its connection drops
    steps:
      - { call: $get-write, replies: [{ fault: drop-after-read }], expect: *failsOnce }
      - *works
  - id: faults/read/dropped
    title: A read of unknown outcome is not sent again, since Ghidra may still be working on it
    covers: [read-resent-after-drop]
    level: should
    steps:
      - { call: $read, replies: [{ fault: drop-after-read }], expect: *failsOnce }
      - *works
  - id: faults/read/status-5xx
    title: Retries of a read after a server error are bounded, and the failure is reported
    slow: true
    alsoOnSocket: false
    steps:
      - call: $read
        replies: [{ status: 500, text: broken }]
        within: 20
        expect: { requests: [{ route: $read, atMost: 5 }], result: { error: true } }
      - *works
  - id: faults/read/short-body
    title: Half a reply is not passed off as the whole
    everyRevision: true
    steps:
      - call: $read
        replies: [{ fault: short-body }]
        expect: { requests: [{ route: $read, atMost: 5 }], result: { error: true } }
      - *works
  - id: faults/refused-connection
    title: A write to a plugin that is down is reported, and is not delivered later
    slow: true
    alsoOnSocket: false
    steps:
      - { <<: *write, replies: [], expect: { forwarded: true } }
      - stop: main
      - { <<: *write, replies: [], within: 20, expect: { result: { error: true } } }
      - start: main
      - *works
    expect: { requests: [{ route: $write, times: 1 }] }
