# yaml-language-server: $schema=../../cases/schemas/case.json
# For the checks, and the paths to them, that no built-in case reaches.
format: 1
defaults:
  backends:
    main: { only: [/list_functions, /rename_function, /set_comment, /save_program, /exit_ghidra] }
cases:
  - id: mutants/queue-order
    title: Calls that wait their turn arrive in the order in which they were made
    needs: [one-request-at-a-time]
    steps:
      - { call: /list_functions, background: stalled, replies: [{ hold: stall }] }
      - { until: request, route: /list_functions }
      - { call: /rename_function, args: { old_name: a, new_name: b }, background: first }
      - { call: /set_comment, args: { address: "0x1", comment: c }, background: second }
      - rpc: ping
      - release: stall
    expect: { order: [/rename_function, /set_comment] }
  - id: mutants/ignored-dry-run
    title: A dry run of a route that ignores the flag is refused
    steps:
      - { call: /exit_ghidra, expect: { forwarded: true } }
      - { call: /exit_ghidra, args: { dry_run: true }, expect: { forwarded: true, orRefused: true } }
  - id: mutants/one-write
    title: A write is all that reaches the plugin
    steps: [{ call: /rename_function, args: { old_name: a, new_name: b }, expect: { forwarded: true } }]
  - id: mutants/refused-for-good
    title: A call that was refused does not arrive during a later step
    needs: [program-selectors]
    steps:
      - { call: /rename_function, args: { old_name: a, new_name: b, program: p }, expect: { forwarded: true } }
      - { call: /rename_function, args: { old_name: a, new_name: b }, expect: { never: [/rename_function] } }
      - { call: /list_functions, args: { program: p }, expect: { forwarded: true } }
