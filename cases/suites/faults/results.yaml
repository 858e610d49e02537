# yaml-language-server: $schema=../../schemas/case.json
format: 1
defaults:
  backends: { main: { only: [] } }
  wants: [auth-token, debug-log]
  shared: true
cases:
  - id: faults/result/flagged
    title: A failure carries isError
    everyRevision: true
    alsoOnSocket: true
    steps:
      - call: $write
        replies: [{ status: 500, text: broken }]
        expect: { forwarded: true, result: { flagged: true } }
      - call: $write
        replies: [{ json: { error: "Function not found: a" } }]
        ifOffered: true
        expect: { forwarded: true, result: { flagged: true, contains: ["Function not found: a"] } }
  - id: faults/result/reason
    title: The plugin's reason for a refusal comes back
    level: should # Many plugins give none.
    steps:
      - &refused
        call: $write
        replies: [{ status: 400, text: The name is taken }]
        ifOffered: true
        expect: { forwarded: true, result: { contains: [The name is taken] } }
      - { <<: *refused, call: $read }
  - id: faults/result/odd-shapes
    title: A reply of an unusual shape comes back, so a write that was made is not reported as failed
    covers: [ida-pro-mcp#328]
    steps:
      - call: $read
        replies: [{ json: [1] }]
        level: should # The plugin answers with an object or with text.
        expect: &whole { forwarded: true, result: { intact: true } }
      - { call: $read, replies: [{ text: plain words }], expect: *whole }
      - { call: $read, replies: [{ text: '{"id":18446744073709551615}' }], expect: *whole }
      - &import { call: $import, ifOffered: true, replies: [{ json: [1] }], level: should, expect: *whole }
      - { <<: *import, replies: [{ json: { data: null } }] }
  - id: faults/result/large
    title: Results of 30,000 rows and of 26 MB arrive whole
    costly: true
    wants: []
    steps:
      - { call: $read, replies: [{ rows: 30000 }], within: 30, expect: *whole }
      - { call: $read, replies: [{ bytes: 26000000 }], within: 60, expect: *whole }
  - id: faults/result/large-write
    title: A result of more than a megabyte arrives whole, from a write as from a read
    everyRevision: true
    alsoOnSocket: true
    steps:
      - { call: $write, replies: [{ bytes: 1200000 }], expect: *whole }
      - { call: $read, replies: [{ bytes: 1200000 }], ifOffered: true, expect: *whole }
  - id: faults/result/long-numbers
    title: A 64-bit value comes back with every digit, and not as a bare number that clients round
    covers: [ida-pro-mcp#510]
    shared: false # A server that remembers replies would answer with an earlier one, and so hide its rounding.
    steps:
      - call: $read
        replies: [{ text: '{"address":18446744073709551557,"values":[9007199254740993]}' }]
        expect: *whole
  - id: faults/result/line-ends
    title: A row that holds a Unicode line separator stays one row
    level: should
    steps:
      - { call: $read, replies: [{ text: "{\"row\": \"one\u2028row\"}" }], expect: *whole }
  - id: faults/result/slow
    title: A decompile that takes 6 s is awaited
    slow: true
    steps:
      - { call: $decompile, replies: [{ delayMs: 6000 }], within: 20, expect: *whole }
