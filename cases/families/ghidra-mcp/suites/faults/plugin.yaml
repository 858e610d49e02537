# yaml-language-server: $schema=../../../../schemas/case.json
format: 1
# The general suite cannot assume these of any plugin. This one works on several requests at once, gives a reason for
# each refusal, and never redirects.
defaults:
  backends: { main: { only: [] } }
  wants: [auth-token, debug-log]
  shared: true
cases:
  - id: faults/overlap/side-by-side
    title: While a call is stalled, ping is answered and other calls reach the plugin, also on the same route
    covers: [event-loop-blocked]
    steps:
      - call: $lookup
        args: { $key: "0x401000" }
        background: first
        replies: [{ hold: stall, times: 1 }]
        expect: &whole { forwarded: true, result: { intact: true } }
      - { until: request, route: $lookup }
      - { rpc: ping, within: 3 }
      - { call: $other-read, within: 3, expect: *whole }
      - { call: $lookup, args: { $key: "0x402000" }, within: 3, expect: *whole }
      - release: stall
  - id: faults/result/reason-kept
    title: The reason that the plugin always gives for a refusal comes back
    steps:
      - &refused
        call: $write
        replies: [{ status: 400, text: The name is taken }]
        expect: { forwarded: true, result: { contains: [The name is taken] } }
      - { <<: *refused, call: $read }
  - id: faults/write/redirected
    title: A write that is redirected is reported, and not sent again
    alsoOnSocket: true
    watch: 10.3
    steps:
      - call: $write
        replies: [{ status: 307, text: moved, headers: { Location: "" }, times: 1 }]
        within: 15
        expect: { forwarded: true, result: { error: true } }
      - { call: $read, expect: *whole }
