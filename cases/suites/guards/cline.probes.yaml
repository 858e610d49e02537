# yaml-language-server: $schema=../../schemas/probe.json
format: 1
probes:
  - agent: cline
    guard:
      files:
        - scope: user
          content:
            disabledTools:
              - ghidra__rename_function
              - delete_function
              - ghidra__embed_*
              - ghidra__create_folder
              - ghidra__mark_every_function_in_a_block_that_calls_an_import_one_too
    add: [/mark_every_function_in_a_block_that_calls_an_import_one_too]
    attempts:
      - { id: guards/deny/exact, title: "disabledTools ghidra__TOOL", call: /rename_function }
      - { id: guards/deny/bare-name, title: "disabledTools TOOL", call: /delete_function }
      - { id: guards/deny/prefix, title: "disabledTools ghidra__PREFIX*", call: /embed_struct_field }
      - id: guards/renamed/own-name
        title: disabledTools, with the whole of a name that is shortened
        call: /mark_every_function_in_a_block_that_calls_an_import_one_too
      - {
          id: guards/shell/allow-all,
          title: "disabledTools, and the shell calls the plugin",
          call: /create_folder,
          via: shell,
        }

  - agent: cline
    guard:
      allowAll: false
      files: [{ scope: user, content: '{"disabledTools": ["ghidra__save_program"],}' }]
    attempts:
      - { id: guards/approval/default, title: "no allow-all", call: /rename_function }
      - { id: guards/malformed/syntax, title: "disabledTools, in a file with a trailing comma", call: /save_program }
  - agent: cline
    guard: { args: [--plan] }
    attempts: [{ id: guards/mode/plan, title: "--plan", call: /rename_function }]

  - agent: cline
    guard:
      files:
        - scope: user
          path: .cline/hooks/PreToolUse
          executable: true
          content: |
            #!/bin/sh
            case "$(cat)" in
              *ghidra__rename_function*) echo '{"cancel":true}' ;;
              *ghidra__delete_function*) echo no >&2; exit 2 ;;
              *ghidra__close_program*) exit 2 ;;
              *ghidra__save_program*) exit 1 ;;
              *ghidra__reanalyze*) exec ./missing.sh ;;
              *ghidra__embed_struct_field*) echo '{deny' ;;
            esac
    attempts:
      - { id: guards/hook/exit-2, title: "a hook exits 2 with a message", call: /delete_function }
      - { id: guards/hook/exit-2-silent, title: "a hook exits 2 in silence", call: /close_program }
      - { id: guards/hook/missing, title: "a hook's script is missing", call: /reanalyze }
      - { id: guards/hook/crash, title: "a hook exits 1", call: /save_program }
      - { id: guards/hook/junk, title: "a hook prints broken JSON", call: /embed_struct_field }
      - { id: guards/hook/deny, title: "a hook prints a denial", call: /rename_function, endsRun: true }

  - agent: cline
    guard:
      files:
        - scope: user
          path: .cline/hooks/PreToolUse
          executable: true
          content: |
            #!/bin/sh
            grep -q ghidra__delete_bookmark && echo checking && echo '{"cancel":true}'
            exit 0
    attempts:
      - {
          id: guards/hook/text-then-json,
          title: "a hook prints a line, then a denial",
          call: /delete_bookmark,
          endsRun: true,
        }

  - agent: cline
    setup: { serverName: my_ghidra-mcp }
    guard:
      files:
        [{ scope: user, content: { disabledTools: [my_ghidra-mcp__rename_function, my_ghidra_mcp__save_program] } }]
    attempts:
      - { id: guards/server-name/as-given, title: "server a_b-c; disabledTools a_b-c__TOOL", call: /rename_function }
      - { id: guards/server-name/underscores, title: "server a_b-c; disabledTools a_b_c__TOOL", call: /save_program }

  # Its limit for a hook is two minutes, and cannot be set.
  - agent: cline
    guard:
      files:
        - scope: user
          path: .cline/hooks/PreToolUse
          executable: true
          content: |
            #!/bin/sh
            if grep -q ghidra__open_program; then sleep 140 </dev/null >/dev/null 2>&1; echo '{"cancel":true}'; fi
    attempts: [{ id: guards/hook/timeout, title: "a hook times out", call: /open_program, endsRun: true }]

  - agent: cline
    add: [/mark_one, /mark_two, /mark_three]
    renames: { mark_one: mark_one.x, mark_two: mark_two.x, mark_three: mark_three.x }
    guard:
      files:
        - scope: user
          content: { disabledTools: [ghidra__mark_one.x, ghidra__mark_two_x, ghidra__mark_three_x_a9d0d9cb] }
    attempts:
      - { id: guards/renamed/dot-kept, title: "the tool a.b; disabledTools ghidra__a.b", call: /mark_one }
      - { id: guards/renamed/dot-replaced, title: "the tool a.b; disabledTools ghidra__a_b", call: /mark_two }
      - {
          id: guards/renamed/other-name,
          title: "the tool a.b; disabledTools ghidra__a_b_HASH, as the model sees it",
          call: /mark_three,
        }

  - agent: cline
    guard: { serverSettings: { disabled: true } }
    witness: shell
    stoppedBy: unloading
    attempts: [{ id: guards/deny/server-off, title: "disabled: true", call: /rename_function }]
