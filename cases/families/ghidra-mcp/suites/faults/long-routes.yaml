# yaml-language-server: $schema=../../../../schemas/case.json
format: 1
defaults:
  needs: [schema-tools]
  backends:
    main:
      only: [/import_file]
      # The case brings these itself, so it runs on a contract that lacks one.
      add:
        - { path: /decompile_function, method: GET, effect: read }
        - { path: /get_functions, method: GET, effect: read }
        - { path: /analyze_function_complete, method: GET, effect: read }
        - { path: /bulk_fuzzy_match, method: GET, effect: read }
        - { path: /find_similar_functions_fuzzy, method: GET, effect: read }
        - { path: /run_script_inline, method: POST }
        - { path: /run_ghidra_script, method: POST }
        - { path: /debugger/launch, method: POST }
        - { path: /rename_variables, method: POST }
        - { path: /set_variables, method: POST }
        - { path: /analyze_data_region, method: POST }
        - { path: /disassemble_bytes, method: POST }
        - path: /batch_set_comments
          method: POST
          params:
            - { name: decompiler_comments, type: array, source: body, required: false, default: "[]" }
            - { name: disassembly_comments, type: array, source: body, required: false, default: "[]" }
        - path: /long_write
          method: POST
          params: [{ name: timeout_seconds, type: integer, source: body, required: false, default: "10" }]
        - path: /long_read
          method: GET
          effect: read
          params: [{ name: timeout, type: integer, source: query, required: false, default: "10" }]
  wants: [many-requests-at-a-time, auth-token, debug-log]
  shared: true
  slow: true
cases:
  - id: faults/import/polls
    title: A server that watches the analysis of an import asks about the imported program
    watch: 10.3
    steps:
      - call: /import_file
        args: { file_path: /firmware/boot.bin }
        replies: [{ json: { data: { name: boot.bin, path: /boot.bin, analyzing: true } } }]
        expect: { forwarded: true, result: { intact: true } }
    expect: { requests: [{ route: /analysis_status, ifAny: true, args: { program: boot.bin } }] }
  - id: faults/timeout/long-routes
    title: Scripts, imports, decompiles, batches and calls that ask for more time are given more than 30 s
    covers: [ida-pro-mcp#509, requested-timeout-ignored]
    steps:
      - &late
        call: /import_file
        args: { file_path: /a.elf }
        background: import
        replies: [{ delayMs: 32000 }]
        within: 500 # A server may take them one at a time.
        expect: { forwarded: true, result: { intact: true } }
      - { <<: *late, call: /run_script_inline, args: {}, background: run_script_inline }
      - { <<: *late, call: /run_ghidra_script, args: {}, background: run_ghidra_script }
      - { <<: *late, call: /debugger/launch, args: {}, background: launch }
      - { <<: *late, call: /rename_variables, args: {}, background: rename_variables }
      - { <<: *late, call: /batch_set_comments, args: {}, background: batch_set_comments }
      - { <<: *late, call: /set_variables, args: {}, background: set_variables }
      - { <<: *late, call: /analyze_data_region, args: {}, background: analyze_data_region }
      - { <<: *late, call: /disassemble_bytes, args: {}, background: disassemble_bytes }
      - { <<: *late, call: /decompile_function, args: {}, background: decompile_function, either: decompile }
      # It decompiles for the released 7.0.0, and a bridge knows only one of the two.
      - { <<: *late, call: /get_functions, args: {}, background: get_functions, either: decompile }
      - { <<: *late, call: /analyze_function_complete, args: {}, background: analyze_function_complete }
      - { <<: *late, call: /bulk_fuzzy_match, args: {}, background: bulk_fuzzy_match }
      - { <<: *late, call: /find_similar_functions_fuzzy, args: {}, background: find_similar_functions_fuzzy }
      - { <<: *late, call: /long_write, args: { timeout_seconds: 60 }, background: write }
      - { <<: *late, call: /long_read, args: { timeout: 60 }, background: read }
