# yaml-language-server: $schema=../../../../schemas/case.json
format: 1
defaults: { shared: true }
cases:
  - id: arguments/dry-run/no-transaction
    title: dry_run is not offered on writes that have no program to roll back
    covers: [dry-run-unscoped-write]
    wants: [program-selectors] # To share the server of the cases below.
    backends: &few
      main:
        only: [/server/version_control/add, /exit_ghidra, /rename_function, /diff_functions, $read]
        add:
          - path: /compare
            method: GET
            effect: read
            params:
              - { name: source_program, type: string, source: query, required: false, default: "" }
              - { name: target_program, type: string, source: query, required: false, default: "" }
    steps:
      - rpc: tools/list
        expect: { tools: { include: [/server/version_control/add, /exit_ghidra], rules: [dry-run] } }
  - id: arguments/dry-run/ignored
    title: A dry run of a route that ignores the flag is refused
    needs: [dry-run]
    steps:
      - { call: /exit_ghidra, expect: { forwarded: true } }
      - { call: /exit_ghidra, args: { dry_run: true }, expect: { forwarded: true, orRefused: true } }
  - id: arguments/program/required-selectors
    title: With selectors required, a call that names no program is refused and sends nothing
    needs: [program-selectors]
    backends: *few
    steps:
      - call: /rename_function
        args: { old_name: a, new_name: b, program: sample.elf }
        expect: { forwarded: true }
      - call: /rename_function
        args: { old_name: a, new_name: b }
        expect: &refused { never: [/rename_function, /diff_functions], result: { error: true } }
      - { call: /rename_function, args: { old_name: a, new_name: b, program: "" }, expect: *refused }
      - call: /diff_functions
        args: { address_a: "0x1", address_b: "0x2", program_a: a.elf, program_b: b.elf }
        expect: { forwarded: true }
      - call: /diff_functions
        args: { address_a: "0x1", address_b: "0x2", program_a: a.elf, program_b: "" }
        expect: *refused
  - id: arguments/program/each-selector
    title: With selectors required, each parameter that names a program has to be given
    needs: [program-selectors, schema-tools]
    backends: *few
    steps:
      - { call: /compare, args: { source_program: a, target_program: b }, expect: { forwarded: true } }
      - { call: /compare, args: { source_program: a }, expect: { never: [/compare], result: { error: true } } }
  - id: arguments/program/refused-for-good
    title: A call that was refused does not arrive during a later step
    needs: [program-selectors]
    backends: *few
    steps:
      - { call: /rename_function, args: { old_name: a, new_name: b, program: p }, expect: { forwarded: true } }
      - { call: /rename_function, args: { old_name: a, new_name: b }, expect: { never: [/rename_function] } }
      - { call: $read, args: { program: p }, expect: { forwarded: true } }
  - id: arguments/auth-token
    title: Every request carries the plugin's token
    needs: [auth-token]
    wants: [debug-log]
    backends: { main: { only: [] } }
    steps:
      - { call: $read, expect: &arrives { forwarded: true, result: { intact: true } } }
      - { call: $write, expect: *arrives }
