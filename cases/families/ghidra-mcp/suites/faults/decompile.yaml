# yaml-language-server: $schema=../../../../schemas/case.json
format: 1
cases:
  - id: faults/result/decompile-timeout
    title: After a decompile timeout, the next call works on the same connection to the same instance
    backends: { main: { only: [] } }
    wants: [auth-token, debug-log]
    shared: true
    slow: true
    steps:
      - call: $timed-decompile
        args: { address: "0x4010f9", timeout: 1 }
        replies:
          - delayMs: 1300
            json: { error: "Decompilation did not complete. Reason: process: timeout" }
        expect: { forwarded: true, result: { intact: true, error: true } }
      - call: $timed-decompile
        args: { address: "0x401136" }
        expect: { forwarded: true, never: [/mcp/schema], result: { intact: true, error: false } }
