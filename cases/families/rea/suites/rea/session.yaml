# yaml-language-server: $schema=../../../../schemas/case.json
# A shared case here begins by closing the binary, so it does not depend on the one before.
# It leaves the binary open, as the cases of other suites expect it.
format: 1
cases:
  - id: rea/handshake/launch
    title: Ghidra is launched once, read-only, and greeted before the first query
    shared: true
    steps:
      - &close { call: close_binary }
      - &open
        call: open_binary
        args: { path: "${binary}", provider_id: ghidra }
        expect: { result: { conforms: true } }
      - &query { call: /list_documents, expect: { forwarded: true, result: { intact: true } } }
    expect:
      order: [/launch, /ping, /list_documents]

  - id: rea/handshake/stranger
    title: A Ghidra that answers the greeting for another session is not queried
    shared: true
    steps:
      - *close
      - *open
      - call: list_documents
        route: /ping
        replies:
          - times: 1
            json:
              name: REA Ghidra bridge
              bridge_version: 6
              run_id: 00000000-0000-4000-8000-000000000000
              profile_digest: &zeros "0000000000000000000000000000000000000000000000000000000000000000"
              provider: { id: ghidra, version: 12.1.2 }
              read_only: true
              analysis_complete: true
              analysis_timed_out: false
              capabilities:
                [
                  ping,
                  shutdown,
                  list_documents,
                  list_procedures,
                  list_names,
                  list_strings,
                  search_procedures,
                  search_strings,
                  list_segments,
                  address_name,
                  procedure_address,
                  resolve_containing_procedure,
                  procedure_pseudo_code,
                  procedure_assembly,
                  procedure_callers,
                  procedure_callees,
                  xrefs,
                  procedure_info,
                  read_function_instructions,
                  procedure_references,
                  analyze_function,
                ]
              target:
                name: other.elf
                language_id: x86:LE:64:default
                compiler_spec_id: gcc
                image_base: "0x400000"
                default_address_space: ram
                sha256: *zeros
        expect: { never: [/list_documents], result: { error: true } }
      - *close
      - *open
      - { call: /list_segments, expect: { forwarded: true } }

  - id: rea/handshake/retry
    title: After a start that failed, the retry that the error advises can succeed
    level: should
    shared: true
    steps:
      - *close
      - *open
      - call: list_documents
        route: /ping
        replies: [{ fault: drop-after-read, times: 1 }]
        expect: { result: { error: true } }
      - *query

  - id: rea/binary-unchanged
    title: The binary keeps its bytes and its mode, while it is open and afterwards
    shared: true
    steps:
      - *close
      - *open
      - *query
      - inspect: binary
      - *close
      - inspect: binary
      - *open

  - id: rea/cleanup/close
    title: Closing the binary ends Ghidra and removes its project and the copy of the binary
    shared: true
    steps:
      - *close
      - *open
      - *query
      - { call: close_binary, expect: { result: { conforms: true } } }
      - inspect: processes
      - inspect: temporary-files
      - *open

  - id: rea/cleanup/exit
    title: A server whose client leaves ends, and leaves no process and no temporary file
    transports: [stdio]
    steps:
      - *query
      - close: stdin
      - until: exit
      - inspect: processes
      - inspect: temporary-files

  - id: rea/cleanup/exit-while-busy
    title: The same while Ghidra is decompiling, when it does not end by itself
    transports: [stdio]
    steps:
      - { call: /procedure_pseudo_code, args: { procedure: main }, replies: [{ hold: busy }], background: slow }
      - { until: request, route: /procedure_pseudo_code }
      - close: stdin
      - { until: exit, within: 60 } # REA may wait 35 s for the call, and 10 s for Ghidra to shut down.
      - inspect: processes
      - inspect: temporary-files
