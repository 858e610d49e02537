# yaml-language-server: $schema=../../../../schemas/case.json
format: 1
# The faults suite has these routes wait for 32 s. Here each takes nearly the minute that the plugin gives a decompile.
defaults:
  slow: true
  backends: { main: { server: gui, only: [/run_script_inline, /import_file, /rename_variables, /debugger/launch] } }
cases:
  - id: slow/requested-timeout
    title: A call that asks for 60 s is given them, by either name and in either place
    covers: [requested-timeout-ignored]
    needs: [schema-tools]
    backends:
      main:
        only: []
        add:
          - path: /long_write
            method: POST
            params: [{ name: timeout_seconds, type: integer, source: body, required: false, default: "10" }]
          - path: /long_read
            method: GET
            effect: read
            params: [{ name: timeout, type: integer, source: query, required: false, default: "10" }]
    steps:
      - &late
        call: /long_write
        args: { timeout_seconds: 60 }
        background: call
        replies: [{ delayMs: 55000 }]
        within: 180
        expect: { forwarded: true, result: { intact: true } }
      - { <<: *late, call: /long_read, args: { timeout: 60 }, background: read }
  - id: slow/decompile
    title: A decompile, which has 60 s by default, is waited for
    backends: { main: { server: gui, only: [] } }
    steps: [{ <<: *late, call: $decompile, args: { address: "0x401136" } }]
  - id: slow/long-routes
    title: Scripts, imports and batches, which are known to run long, are waited for
    steps:
      - { <<: *late, call: /run_script_inline, args: { code: x }, background: script }
      - { <<: *late, call: /import_file, args: { file_path: /a.elf }, background: import }
      - {
          <<: *late,
          call: /rename_variables,
          args: { function_address: "0x1", variable_renames: { a: b } },
          background: batch,
        }
  - id: slow/nested-route
    title: A long-running route with a nested path is waited for
    steps: [{ <<: *late, call: /debugger/launch, args: { executable_path: /a.exe } }]
