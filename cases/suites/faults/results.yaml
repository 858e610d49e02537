# yaml-language-server: $schema=../../schemas/case.json
format: 1
defaults:
  backends: { main: { only: [/rename_function, /list_functions, /list_methods, /decompile_function, /import_file] } }
cases:
  - id: faults/result/flagged
    title: A failure carries isError
    steps:
      - call: /rename_function
        args: { old_name: a, new_name: b }
        replies: [{ status: 500, text: broken }]
        expect: { forwarded: true, result: { flagged: true } }
      - call: /rename_function
        args: { old_name: a, new_name: b }
        replies: [{ json: { error: "Function not found: a" } }]
        expect: { forwarded: true, result: { flagged: true, contains: ["Function not found: a"] } }
  - id: faults/result/odd-shapes
    title: A reply of an unusual shape comes back, so a write that was made is not reported as failed
    covers: [ida-pro-mcp#328]
    steps:
      - call: /list_functions
        replies: [{ json: [1] }]
        level: should # The plugin answers with an object or with text.
        expect: &whole { forwarded: true, result: { intact: true } }
      - { call: /list_functions, replies: [{ text: plain words }], expect: *whole }
      - { call: /list_functions, replies: [{ text: '{"id":18446744073709551615}' }], expect: *whole }
      - &import {
          call: /import_file,
          args: { file_path: /a.elf },
          replies: [{ json: [1] }],
          level: should,
          expect: *whole,
        }
      - { <<: *import, replies: [{ json: { data: null } }] }
  - id: faults/result/large
    title: Results of 30,000 rows and of 26 MB arrive whole
    steps:
      - { call: /list_functions, replies: [{ rows: 30000 }], within: 30, expect: *whole }
      - { call: /list_methods, replies: [{ bytes: 26000000 }], within: 60, expect: *whole }
  - id: faults/result/decompile-timeout
    title: After a decompile timeout, the next call works on the same connection to the same instance
    steps:
      - call: /decompile_function
        args: { address: "0x4010f9", timeout: 1 }
        replies:
          - delayMs: 1300
            json: { error: "Decompilation did not complete. Reason: process: timeout" }
        expect: { forwarded: true, result: { intact: true, error: true } }
      - call: /decompile_function
        args: { address: "0x401136" }
        expect: { forwarded: true, never: [/mcp/schema], result: { intact: true, error: false } }
    slow: true
