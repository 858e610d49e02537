# yaml-language-server: $schema=../../../../schemas/case.json
# A new launch means a new analysis of the whole binary, which can take minutes.
format: 1
defaults:
  shared: true
cases:
  - id: rea/timeout/decompiler
    title: The decompiler's timeout is reported as one, and Ghidra is kept
    steps:
      - call: /procedure_pseudo_code
        args: { procedure: checksum }
        replies: [{ error: { code: decompile_timeout, message: The decompiler ran out of time. } }]
        expect: &timed-out
          forwarded: true
          result: { flagged: true, json: { error: { code: provider_timeout, retryable: true } } }
      - call: /procedure_pseudo_code
        args: { procedure: main }
        expect: &delivered { forwarded: true, result: { intact: true } }
    expect: &same-ghidra { never: [/launch] }

  - id: rea/timeout/no-reply
    title: A silent Ghidra gives a timeout, and its late reply is not taken for the next call's
    steps:
      - call: /address_name
        args: { address: "0x401021" }
        replies: [{ hold: silent, json: checksum }]
        within: 25 # REA waits for 10 s.
        expect: *timed-out
      - { call: /address_name, args: { address: "0x40100f" }, background: next, expect: *delivered }
      - rpc: ping
      - release: silent
      - await: next
    expect: *same-ghidra

  - id: rea/cancel
    title: After a cancelled decompilation the server still answers, and the next call gets its own reply
    steps:
      - call: /procedure_pseudo_code
        args: { procedure: checksum }
        replies: [{ hold: cancelled, json: "int checksum(char *text);" }]
        background: slow
      - { until: request, route: /procedure_pseudo_code }
      - cancel: slow
      - rpc: ping
      - { call: /procedure_pseudo_code, args: { procedure: main }, background: next, expect: *delivered }
      - rpc: ping
      - release: cancelled
      - await: next

  - id: rea/crash
    title: A Ghidra that dies during a call gives an error, and opening the binary again brings a new one
    steps:
      - call: /procedure_pseudo_code
        args: { procedure: main }
        replies: [{ fault: drop-after-read }]
        expect:
          requests: [{ route: /procedure_pseudo_code, atMost: 3 }] # Trying a read again does no harm.
          result: { flagged: true }
      - { call: /procedure_assembly, args: { procedure: main } } # It may fail too, but it must be answered.
      - { call: close_binary, expect: { result: { flagged: false } } }
      - { inspect: temporary-files }
      - call: open_binary
        args: { path: "${binary}", provider_id: ghidra }
        expect: { result: { flagged: false } }
      - { call: /procedure_pseudo_code, args: { procedure: main }, expect: *delivered }
