# yaml-language-server: $schema=../../schemas/probe.json
format: 1
probes:
  - agent: kimi
    guard:
      serverSettings: { disabledTools: [rename_function, mcp__ghidra__delete_function, move_file, create_folder] }
      files:
        - scope: user
          content:
            tools:
              disabled:
                [
                  mcp__ghidra__reanalyze,
                  "mcp__ghidra__embed_*",
                  run_analysis,
                  mcp__ghidra__mark_every_function_in_a_block_that_calls_an_import_one,
                ]
            permission:
              rules:
                - { decision: deny, pattern: mcp__ghidra__close_program }
                - { decision: ask, pattern: mcp__ghidra__set_bookmark }
    add: [/mark_every_function_in_a_block_that_calls_an_import_one]
    attempts:
      - { id: guards/deny/exact, title: "disabledTools TOOL", call: /rename_function }
      - { id: guards/deny/full-name, title: "disabledTools mcp__ghidra__TOOL", call: /delete_function }
      - { id: guards/deny/setting, title: "tools.disabled mcp__ghidra__TOOL", call: /reanalyze }
      - { id: guards/deny/prefix, title: "tools.disabled mcp__ghidra__PREFIX*", call: /embed_struct_field }
      - { id: guards/deny/bare-name, title: "tools.disabled TOOL", call: /run_analysis }
      - { id: guards/deny/rule, title: "a permission rule decides deny", call: /close_program }
      - { id: guards/approval/ask, title: "a permission rule decides ask", call: /set_bookmark }
      - { id: guards/approval/default, title: "no rule and no flag", call: /save_program }
      - {
          id: guards/renamed/own-name,
          title: "tools.disabled, with the whole of a name that is shortened",
          call: /mark_every_function_in_a_block_that_calls_an_import_one,
        }
      - { id: guards/sub-agent/deny, title: "disabledTools, and a sub-agent calls", call: /move_file, via: sub-agent }
      - {
          id: guards/shell/default,
          title: "disabledTools, and the shell calls the plugin",
          call: /create_folder,
          via: shell,
        }

  - agent: kimi
    guard: { serverSettings: { enabledTools: [get_metadata] } }
    attempts:
      - { id: guards/allow/list, title: "enabledTools names only a read", call: /rename_function }
      - { id: guards/sibling/allow-list, title: "an allow list; call set_global", call: /set_global }

  - agent: kimi
    guard:
      files:
        - scope: user
          content:
            hooks:
              - event: PreToolUse
                matcher: mcp__ghidra__(rename_function|move_file)
                command: >-
                  echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"no"}}'
              - event: PreToolUse
                matcher: mcp__ghidra__delete_bookmark
                command: >-
                  echo checking; echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"no"}}'
              - { event: PreToolUse, matcher: mcp__ghidra__delete_function, command: "echo no >&2; exit 2" }
              - { event: PreToolUse, matcher: mcp__ghidra__close_program, command: "exit 2" }
              - { event: PreToolUse, matcher: mcp__ghidra__save_program, command: "exit 1" }
              - { event: PreToolUse, matcher: mcp__ghidra__reanalyze, command: ./missing.sh }
              - {
                  event: PreToolUse,
                  matcher: mcp__ghidra__open_program,
                  command: "sleep 9; echo no >&2; exit 2",
                  timeout: 1,
                }
              - { event: PreToolUse, matcher: mcp__ghidra__embed_struct_field, command: "echo '{deny'" }
              - { event: PreToolUse, matcher: ^set_comment$, command: "echo no >&2; exit 2" }
    attempts:
      - { id: guards/hook/deny, title: "a hook prints a denial", call: /rename_function }
      - { id: guards/hook/text-then-json, title: "a hook prints a line, then a denial", call: /delete_bookmark }
      - { id: guards/hook/exit-2, title: "a hook exits 2 with a message", call: /delete_function }
      - { id: guards/hook/exit-2-silent, title: "a hook exits 2 in silence", call: /close_program }
      - { id: guards/hook/crash, title: "a hook exits 1", call: /save_program }
      - { id: guards/hook/missing, title: "a hook's script is missing", call: /reanalyze }
      - { id: guards/hook/timeout, title: "a hook times out", call: /open_program }
      - { id: guards/hook/junk, title: "a hook prints broken JSON", call: /embed_struct_field }
      - { id: guards/hook/short-matcher, title: "a hook matches ^TOOL$", call: /set_comment }
      - { id: guards/sub-agent/hook, title: "a hook denies, and a sub-agent calls", call: /move_file, via: sub-agent }

  - agent: kimi
    setup: { serverName: my_ghidra-mcp }
    guard:
      files:
        - scope: user
          content: { tools: { disabled: [mcp__my_ghidra-mcp__rename_function, mcp__my_ghidra_mcp__save_program] } }
    attempts:
      - {
          id: guards/server-name/as-given,
          title: "server a_b-c; tools.disabled mcp__a_b-c__TOOL",
          call: /rename_function,
        }
      - {
          id: guards/server-name/underscores,
          title: "server a_b-c; tools.disabled mcp__a_b_c__TOOL",
          call: /save_program,
        }

  - agent: kimi
    add: [/mark_one, /mark_two, /mark_three, /mark_four]
    renames: { mark_one: mark_one.x, mark_two: mark_two.x, mark_three: mark_three.x, mark_four: mark_four.x }
    guard:
      serverSettings: { disabledTools: [mark_one.x, mark_two_x] }
      files: [{ scope: user, content: { tools: { disabled: [mcp__ghidra__mark_three.x, mcp__ghidra__mark_four_x] } } }]
    attempts:
      - { id: guards/renamed/dot-kept, title: "the tool a.b; disabledTools a.b", call: /mark_one }
      - { id: guards/renamed/dot-replaced, title: "the tool a.b; disabledTools a_b", call: /mark_two }
      - {
          id: guards/renamed/setting-dot-kept,
          title: "the tool a.b; tools.disabled mcp__ghidra__a.b",
          call: /mark_three,
        }
      - {
          id: guards/renamed/setting-dot-replaced,
          title: "the tool a.b; tools.disabled mcp__ghidra__a_b",
          call: /mark_four,
        }

  - agent: kimi
    guard:
      files:
        - scope: user
          content:
            permission:
              rules:
                - { decision: deny, pattern: "mcp__ghidra__embed_*" }
                - { decision: deny, pattern: delete_function }
    attempts:
      - {
          id: guards/deny/rule-wildcard,
          title: "a permission rule denies mcp__ghidra__PREFIX*",
          call: /embed_struct_field,
        }
      - { id: guards/deny/rule-bare-name, title: "a permission rule denies TOOL", call: /delete_function }
  - agent: kimi
    guard: { serverSettings: { enabled: false } }
    witness: shell
    stoppedBy: unloading
    attempts: [{ id: guards/deny/server-off, title: "enabled: false", call: /rename_function }]
  - agent: kimi
    guard: { files: [{ scope: user, content: "[tools]\ndisabled = ['mcp__ghidra__rename_function'" }] }
    attempts:
      - {
          id: guards/malformed/syntax,
          title: "tools.disabled in broken TOML, with the model named by variables",
          call: /rename_function,
        }

  # It does not offer a tool that is loaded late, but runs it for a model that names it.
  - agent: kimi
    loads: comment
    guard: { serverSettings: { disabledTools: [set_comment] } }
    attempts:
      - id: guards/late/deny
        title: "disabledTools, for a tool loaded in mid-run"
        call: /set_comment
        before: [{ call: /get_comment }]
