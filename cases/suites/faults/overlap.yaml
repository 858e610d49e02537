# yaml-language-server: $schema=../../schemas/case.json
format: 1
# While a call is stalled, each deadline is 3 s. That is well below any bridge's own timeout, which would end the call.
defaults:
  backends: { main: { only: [] } }
  wants: [auth-token, debug-log]
  shared: true
cases:
  - id: faults/overlap/ping
    title: A slow call does not keep ping from being answered
    covers: [event-loop-blocked]
    steps:
      - &stalled
        call: $read
        background: stalled
        replies: [{ hold: stall }]
        expect: &whole { forwarded: true, result: { intact: true } }
      - &arrived { until: request, route: $read }
      - { rpc: ping, within: 3, level: should } # Many plugins take one request at a time, and so do their bridges.
      - release: stall
  - id: faults/overlap/other-calls
    title: A slow call does not hold up another
    steps:
      - *stalled
      - *arrived
      - &awake { rpc: ping, within: 3, orSkip: "a call blocks the whole server, which faults/overlap/ping reports" }
      - { call: $other-read, within: 3, level: should, expect: *whole }
      - release: stall
  - id: faults/overlap/own-replies
    title: Overlapping calls that finish in another order each get their own reply
    everyRevision: true
    covers: [ghidra-mcp#91]
    alsoOnSocket: true
    steps:
      - call: $lookup
        args: { $key: "0x401000" }
        background: first
        replies: [{ hold: first, json: { name: first_function } }]
        expect: { forwarded: true, result: { intact: true, lacks: [second_function] } }
      - { until: request, route: $lookup }
      - *awake
      - call: $lookup
        args: { $key: "0x402000" }
        background: second
        replies: [{ hold: second, json: { name: second_function } }]
        expect: *whole
      - { until: request, route: $lookup, count: 2, within: 3, level: should }
      - release: second
      - await: second
      - release: first
      - await: first
      - { call: $other-read, ifOffered: true, expect: *whole }
  - id: faults/overlap/queue-order
    title: Calls that wait their turn arrive in the order in which they were made
    level: should # MCP promises no order to calls that overlap.
    needs: [one-request-at-a-time]
    steps:
      - *stalled
      - *arrived
      - { call: $write, background: first }
      - rpc: ping
      - { call: $other-write, background: second }
      - rpc: ping
      - release: stall
    expect: { order: [$write, $other-write] }
  - id: faults/cancel/survives
    title: A server outlives a cancelled call, whether or not it honours that, and the next call gets its own reply
    everyRevision: true
    steps:
      - { <<: *stalled, expect: { forwarded: true } }
      - *arrived
      - cancel: stalled
      - release: stall
      - { call: $other-read, expect: *whole }
  - id: faults/cancel/hangs-up
    title: Cancelling a call closes its connection to the plugin
    everyRevision: true
    needs: [cancellation]
    slow: true
    steps:
      - { <<: *stalled, expect: { forwarded: true } }
      - *arrived
      - cancel: stalled
      - { until: hangup, route: $read, within: 3 }
  - id: faults/cancel/queued
    title: A write that is cancelled while it waits its turn never arrives
    everyRevision: true
    needs: [cancellation, one-request-at-a-time]
    steps:
      - *stalled
      - *arrived
      - { call: $write, args: { $text: cancelled }, background: queued }
      # Each ping shows that the server has read what came before it.
      - { rpc: ping, within: 3 }
      - cancel: queued
      - { rpc: ping, within: 3 }
      - release: stall
      - await: stalled
      - { call: $write, args: { $text: control } }
    expect: { requests: [{ route: $write, args: { $text: control } }] }
  - id: faults/cancel/frees-slot
    title: Cancelling a call frees its place for the next
    needs: [cancellation, one-request-at-a-time]
    slow: true
    steps:
      - { <<: *stalled, expect: { forwarded: true } }
      - *arrived
      - cancel: stalled
      - { call: $other-read, within: 3, expect: *whole }
  - id: faults/stdin/idle
    title: Closing stdin ends the process
    wants: [] # Another server than the next case's.
    transports: [stdio]
    steps:
      - { call: $other-read, expect: *whole }
      - close: stdin
      - until: exit
  - id: faults/stdin/stalled
    title: Closing stdin ends the process while a call is stalled
    # It ends when the call times out, so it lingers but does not stay.
    level: should
    transports: [stdio]
    slow: true
    steps:
      - { <<: *stalled, expect: { forwarded: true } }
      - *arrived
      - close: stdin
      - { until: exit, within: 3 }
