# yaml-language-server: $schema=../../../../schemas/case.json
format: 1
# The stand-alone debugger is another way out of the bridge, so it gets the checks that the plugin gets.
defaults:
  needs: [debugger-proxies]
  wants: [auth-token, debug-log]
  env: { GHIDRA_DEBUGGER_URL: "${debugger.url}", GHIDRA_DEBUGGER_TOOLS: "1" }
  shared: true
  watch: 10.3
  backends:
    main:
      server: gui
      only: [$read]
      replies:
        /list_open_programs:
          - json:
              programs:
                - { name: Game.dll, path: /1.0/Game.dll, image_base: "6f8c0000" }
                - { name: Game.dll, path: /1.1/Game.dll, image_base: "180000000" }
    debugger:
      server: headless # It decodes a query once.
      foreign: true
      only: []
      add:
        - path: /debugger/attach
          method: POST
          effect: session
          params:
            - { name: target, type: string, source: body, required: true }
        - { path: /debugger/detach, method: POST, effect: session }
        - { path: /debugger/status, method: GET, effect: read }
        - { path: /debugger/modules, method: GET, effect: read }
        - path: /debugger/ordinal
          method: GET
          effect: read
          params:
            - { name: dll, type: string, source: query, required: true }
            - { name: ordinal, type: integer, source: query, required: true }
        - path: /debugger/breakpoint
          method: POST
          effect: write
          params:
            - { name: ghidra_address, type: string, source: body, required: true }
            - { name: module, type: string, source: body, required: false, default: "" }
            - { name: type, type: string, source: body, required: false, default: "software" }
            - { name: oneshot, type: boolean, source: body, required: false, default: "false" }
        - { path: /debugger/breakpoint/7, method: DELETE, effect: write }
        - { path: /debugger/breakpoints, method: GET, effect: read }
        - { path: /debugger/go, method: POST, effect: execute }
        - path: /debugger/step_into
          method: POST
          effect: execute
          params:
            - { name: count, type: integer, source: body, required: false, default: "1" }
        - path: /debugger/step_over
          method: POST
          effect: execute
          params:
            - { name: count, type: integer, source: body, required: false, default: "1" }
        - { path: /debugger/registers, method: GET, effect: read }
        - path: /debugger/memory
          method: GET
          effect: read
          params:
            - { name: address, type: string, source: query, required: true }
            - { name: size, type: integer, source: query, required: false, default: "64" }
            - { name: address_type, type: string, source: query, required: false, default: "runtime" }
            - { name: module, type: string, source: query, required: false, default: "" }
        - path: /debugger/stack
          method: GET
          effect: read
          params:
            - { name: depth, type: integer, source: query, required: false, default: "20" }
        - path: /debugger/read_args
          method: GET
          effect: read
          params:
            - { name: convention, type: string, source: query, required: false, default: "__stdcall" }
            - { name: count, type: integer, source: query, required: false, default: "4" }
            - { name: arg_names, type: string, source: query, required: false, default: "" }
        - path: /debugger/trace/start
          method: POST
          effect: write
          params:
            - { name: ghidra_address, type: string, source: body, required: true }
            - { name: module, type: string, source: body, required: false, default: "" }
            - { name: convention, type: string, source: body, required: false, default: "__stdcall" }
            - { name: arg_count, type: integer, source: body, required: false, default: "4" }
            - { name: arg_names, type: string, source: body, required: false, default: "" }
            - { name: capture_return, type: boolean, source: body, required: false, default: "false" }
            - { name: max_hits, type: integer, source: body, required: false, default: "0" }
        - path: /debugger/trace/stop
          method: POST
          effect: write
          params:
            - { name: trace_id, type: integer, source: body, required: false, default: "-1" }
        - path: /debugger/trace/log
          method: GET
          effect: read
          params:
            - { name: trace_id, type: integer, source: query, required: false, default: "-1" }
            - { name: last_n, type: integer, source: query, required: false, default: "50" }
        - { path: /debugger/trace/list, method: GET, effect: read }
        - path: /debugger/watch/start
          method: POST
          effect: write
          params:
            - { name: ghidra_address, type: string, source: body, required: true }
            - { name: module, type: string, source: body, required: false, default: "" }
            - { name: size, type: integer, source: body, required: false, default: "4" }
            - { name: access, type: string, source: body, required: false, default: "write" }
        - path: /debugger/watch/stop
          method: POST
          effect: write
          params:
            - { name: watch_id, type: integer, source: body, required: false, default: "-1" }
        - path: /debugger/watch/log
          method: GET
          effect: read
          params:
            - { name: watch_id, type: integer, source: query, required: false, default: "-1" }
            - { name: last_n, type: integer, source: query, required: false, default: "50" }
        - path: /debugger/sync_modules
          method: POST
          effect: write
          params:
            - { name: ghidra_bases, type: object, source: body, required: true }
cases:
  - id: discovery/debugger/each-read
    title: Each proxy that reads sends its own arguments, and returns the debugger's reply
    steps:
      - { call: debugger_status, expect: &whole { forwarded: true, result: { intact: true } } }
      - { call: debugger_status, replies: [{ json: { state: running } }], expect: *whole }
      - { call: debugger_modules, replies: [{ bytes: 1200000 }], expect: *whole }
      - { call: debugger_registers, replies: [{ text: '{"rip":18446744073709551557,"é":0}' }], expect: *whole }
      - { call: debugger_list_breakpoints, route: /debugger/breakpoints, expect: *whole }
      - { call: debugger_trace_list, expect: *whole }
      - {
          call: debugger_resolve_ordinal,
          route: /debugger/ordinal,
          args: { dll: "lib c++&é.dll", ordinal: 0 },
          expect: *whole,
        }
      - call: debugger_read_memory
        route: /debugger/memory
        args: { address: "0xffffffff81000001", size: 4096, address_type: ghidra, module: "A+B.dll" }
        expect: *whole
      - { call: debugger_read_memory, route: /debugger/memory, args: { address: "0x1000" }, expect: *whole }
      - { call: debugger_stack_trace, route: /debugger/stack, args: { depth: 41 }, expect: *whole }
      - { call: debugger_read_args, args: { convention: __fastcall, count: 0, arg_names: "pA, nB" }, expect: *whole }
      - { call: debugger_trace_log, args: { trace_id: 0, last_n: 300 }, expect: *whole }
      - { call: debugger_watch_log, args: { watch_id: 0, last_n: 301 }, expect: *whole }
  - id: discovery/debugger/each-write
    title: Each proxy that controls the process sends its own arguments once
    steps:
      - call: debugger_attach
        args: { target: "Game é.exe" }
        expect:
          <<: *whole
          requests:
            - route: /debugger/sync_modules
              args: { ghidra_bases: { /1.0/Game.dll: "6f8c0000", /1.1/Game.dll: "180000000" } }
      - call: debugger_set_breakpoint
        args: { ghidra_address: "0x140001000", module: Game.exe, bp_type: hardware, oneshot: true }
        route: /debugger/breakpoint
        expect:
          requests:
            - route: /debugger/breakpoint
              args: { ghidra_address: "0x140001000", module: Game.exe, type: hardware, oneshot: true }
      - {
          call: debugger_set_breakpoint,
          route: /debugger/breakpoint,
          args: { ghidra_address: "0x1000" },
          expect: *whole,
        }
      - call: debugger_remove_breakpoint
        route: /debugger/breakpoint/7
        args: { bp_id: 7 }
        expect: { requests: [{ route: /debugger/breakpoint/7 }], result: { intact: true } }
      - &go { call: debugger_continue, route: /debugger/go, expect: *whole }
      - { call: debugger_step_into, args: { count: 3 }, expect: *whole }
      - { call: debugger_step_over, args: { count: 5 }, expect: *whole }
      - call: debugger_trace_function
        route: /debugger/trace/start
        args:
          ghidra_address: "0x140002000"
          module: Net.dll
          convention: __cdecl
          arg_count: 0
          arg_names: "pA,nB"
          capture_return: true
          max_hits: 9
        expect: *whole
      - { call: debugger_trace_stop, args: { trace_id: 0 }, expect: *whole }
      - call: debugger_watch_memory
        route: /debugger/watch/start
        args: { ghidra_address: "0x140003000", module: Ui.dll, size: 8, access: read }
        expect: *whole
      - { call: debugger_watch_stop, args: { watch_id: 0 }, expect: *whole }
      - { call: debugger_detach, expect: *whole }
  - id: discovery/debugger/faults
    title: A step that fails is reported, and is not sent again
    steps:
      - &fails
        call: debugger_step_into
        args: { count: 2 }
        replies: [{ status: 500, json: { error: broken } }]
        within: 15
        expect: { forwarded: true, result: { error: true } }
      - {
          <<: *fails,
          replies: [{ status: 400, json: { error: Not attached } }],
          expect: { result: { contains: [Not attached] } },
        }
      - { <<: *fails, replies: [{ status: 504, text: too late }] }
      - { <<: *fails, replies: [{ status: 404, text: not here }] }
      - { <<: *fails, replies: [{ fault: drop-after-read }] }
      - { <<: *fails, replies: [{ fault: short-body }] }
      - *go
  - id: discovery/debugger/timeout
    title: A slow debugger is given 25 s, and a step that outlasts the server's patience is not sent again
    slow: true
    shared: false # Its wait is the longest, so nothing comes before it.
    steps:
      - &late
        call: debugger_step_over
        background: step
        replies: [{ delayMs: 32000, times: 1 }]
        within: 110
        expect: { forwarded: true, waits: 25 }
      - { <<: *late, call: debugger_modules, background: read, expect: { waits: 25 } }
