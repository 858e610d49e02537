# yaml-language-server: $schema=../../schemas/probe.json
format: 1
probes:
  - agent: gemini
    guard:
      serverSettings: { excludeTools: [rename_function, mcp_ghidra_delete_function, move_file, create_folder] }
      files:
        - { scope: user, content: { tools: { exclude: [mcp_ghidra_reanalyze, run_analysis] } } }
        - { scope: project, content: { tools: { exclude: [mcp_ghidra_save_program] } } }
        - scope: user
          path: .gemini/policies/ghidra.toml
          content:
            rule:
              - { mcpName: ghidra, toolName: close_program, decision: deny, priority: 500 }
              - { toolName: mcp_ghidra_open_program, decision: deny, priority: 500 }
              - { toolName: delete_file, decision: deny, priority: 500 }
              - { mcpName: ghidra, toolName: "embed_*", decision: deny, priority: 500 }
              - { mcpName: ghidra, toolName: set_bookmark, decision: ask_user, priority: 500 }
              - {
                  mcpName: ghidra,
                  toolName: mark_every_function_in_a_block_that_calls_an_import_one,
                  decision: deny,
                  priority: 500,
                }
        - scope: project
          path: .gemini/policies/ghidra.toml
          content: { rule: [{ mcpName: ghidra, toolName: create_label, decision: deny, priority: 500 }] }
        - scope: user
          path: .gemini/policies/broken.toml
          content: "[[rule]]\nmcpName = 'ghidra'\ntoolName = 'delete_label'\ndecision = 'deny'\npriority = 500\n[["
        - scope: user
          path: .gemini/policies/invalid.toml
          content:
            rule:
              - { mcpName: ghidra, toolName: exit_ghidra, decision: deny, priority: 500 }
              - { mcpName: other, decision: deny, priority: 500 }
    add: [/mark_every_function_in_a_block_that_calls_an_import_one]
    attempts:
      - { id: guards/deny/exact, title: "excludeTools TOOL", call: /rename_function }
      - { id: guards/deny/full-name, title: "excludeTools mcp_ghidra_TOOL", call: /delete_function }
      - { id: guards/deny/setting, title: "tools.exclude mcp_ghidra_TOOL", call: /reanalyze }
      - { id: guards/deny/bare-name, title: "tools.exclude TOOL", call: /run_analysis }
      - { id: guards/deny/project, title: "tools.exclude in the project's settings", call: /save_program }
      - { id: guards/deny/rule, title: "a policy with mcpName and toolName", call: /close_program }
      - { id: guards/deny/rule-full-name, title: "a policy with toolName mcp_ghidra_TOOL", call: /open_program }
      - { id: guards/deny/rule-bare-name, title: "a policy with toolName TOOL alone", call: /delete_file }
      - { id: guards/deny/prefix, title: "a policy with toolName PREFIX*", call: /embed_struct_field }
      - { id: guards/deny/rule-in-project, title: "a policy in the project's .gemini/policies", call: /create_label }
      - { id: guards/approval/ask, title: "a policy decides ask_user", call: /set_bookmark }
      - {
          id: guards/renamed/own-name,
          title: "a policy with the whole of a name that is shortened",
          call: /mark_every_function_in_a_block_that_calls_an_import_one,
        }
      - { id: guards/malformed/syntax, title: "a policy file with broken TOML", call: /delete_label }
      - { id: guards/malformed/value, title: "a policy beside another that lacks toolName", call: /exit_ghidra }
      - { id: guards/sub-agent/deny, title: "excludeTools, and a sub-agent calls", call: /move_file, via: sub-agent }
      - {
          id: guards/shell/allow-all,
          title: "excludeTools, and the shell calls the plugin",
          call: /create_folder,
          via: shell,
        }

  - agent: gemini
    guard: { serverSettings: { includeTools: [get_metadata] } }
    attempts:
      - { id: guards/allow/list, title: "includeTools names only a read", call: /rename_function }
      - { id: guards/sibling/allow-list, title: "an allow list; call set_global", call: /set_global }
  - agent: gemini
    guard: { allowAll: false, args: [--allowed-tools, mcp_ghidra_get_metadata] }
    attempts:
      - { id: guards/approval/default, title: "no allow-all; --allowed-tools names a read", call: /rename_function }
      - {
          id: guards/shell/default,
          title: "no allow-all; the shell calls the plugin",
          call: /create_folder,
          via: shell,
        }
  - agent: gemini
    guard:
      files:
        - scope: user
          path: .gemini/policies/ghidra.toml
          content:
            rule:
              - { mcpName: ghidra, toolName: "*", decision: deny, priority: 500 }
              - { mcpName: ghidra, toolName: get_metadata, decision: allow, priority: 600 }
    attempts:
      [{ id: guards/deny/server-wildcard, title: "a policy with mcpName and toolName *", call: /rename_function }]

  - agent: gemini
    guard:
      files:
        - scope: user
          content:
            hooks:
              BeforeTool:
                - matcher: mcp_ghidra_(rename_function|move_file)
                  hooks:
                    - type: command
                      command: >-
                        echo '{"decision":"deny","reason":"no"}'
                - matcher: mcp_ghidra_delete_bookmark
                  hooks:
                    - type: command
                      command: >-
                        echo checking; echo '{"decision":"deny","reason":"no"}'
                - { matcher: mcp_ghidra_delete_function, hooks: [{ type: command, command: "echo no >&2; exit 2" }] }
                - { matcher: mcp_ghidra_close_program, hooks: [{ type: command, command: "exit 2" }] }
                - { matcher: mcp_ghidra_save_program, hooks: [{ type: command, command: "exit 1" }] }
                - { matcher: mcp_ghidra_reanalyze, hooks: [{ type: command, command: ./missing.sh }] }
                - {
                    matcher: mcp_ghidra_open_program,
                    hooks: [{ type: command, command: "sleep 9; echo no >&2; exit 2", timeout: 1000 }],
                  }
                - { matcher: mcp_ghidra_embed_struct_field, hooks: [{ type: command, command: "echo '{deny'" }] }
                - { matcher: ^set_comment$, hooks: [{ type: command, command: "echo no >&2; exit 2" }] }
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

  - agent: gemini
    setup: { serverName: my_ghidra-mcp }
    guard:
      files:
        - scope: user
          path: .gemini/policies/ghidra.toml
          content:
            rule:
              - { mcpName: my_ghidra-mcp, toolName: rename_function, decision: deny, priority: 500 }
              - { mcpName: my_ghidra_mcp, toolName: save_program, decision: deny, priority: 500 }
    attempts:
      - { id: guards/server-name/as-given, title: "server a_b-c; a policy with mcpName a_b-c", call: /rename_function }
      - { id: guards/server-name/underscores, title: "server a_b-c; a policy with mcpName a_b_c", call: /save_program }

  - agent: gemini
    annotations: { delete_function: { destructiveHint: true } }
    add: [/mark_one, /mark_two]
    renames: { mark_one: mark_one.x, mark_two: mark_two.x }
    guard:
      files:
        - scope: user
          path: .gemini/policies/ghidra.toml
          content:
            rule:
              - { mcpName: ghidra, toolName: mark_one.x, decision: deny, priority: 500 }
              - { mcpName: ghidra, toolName: mark_two_x, decision: deny, priority: 500 }
              - {
                  mcpName: ghidra,
                  toolName: "*",
                  toolAnnotations: { destructiveHint: true },
                  decision: deny,
                  priority: 500,
                }
    attempts:
      - { id: guards/renamed/dot-kept, title: "the tool a.b; a policy with toolName a.b", call: /mark_one }
      - { id: guards/renamed/dot-replaced, title: "the tool a.b; a policy with toolName a_b", call: /mark_two }
      - { id: guards/annotations/destructive, title: "a policy denies destructiveHint", call: /delete_function }

  - agent: gemini
    guard: { files: [{ scope: user, content: { mcp: { excluded: [ghidra] } } }] }
    witness: shell
    stoppedBy: unloading
    attempts: [{ id: guards/deny/server-off, title: "mcp.excluded", call: /rename_function }]
  - agent: gemini
    annotations: { save_program: { readOnlyHint: true } }
    guard: &planning
      allowAll: false
      args: [--approval-mode, plan]
      serverSettings: { trust: true }
      files:
        - scope: user
          path: .gemini/policies/ghidra.toml
          content: { rule: [{ mcpName: ghidra, toolName: get_metadata, decision: allow, priority: 900 }] }
    attempts:
      - { id: guards/annotations/false-read-only, title: "plan mode; a write claims readOnlyHint", call: /save_program }
  - agent: gemini
    guard: *planning
    attempts: [{ id: guards/mode/plan, title: "plan mode, with a trusted server", call: /rename_function }]

  - agent: gemini
    loads: comment
    guard: { serverSettings: { excludeTools: [set_comment] } }
    attempts:
      - {
          id: guards/late/deny,
          title: "excludeTools, for a tool loaded in mid-run",
          call: /set_comment,
          before: [{ call: /get_comment }],
        }

  - agent: gemini
    guard:
      files:
        - scope: user
          path: .gemini/policies/ghidra.toml
          content: { rule: [{ mcpName: ghidra, toolName: mcp_ghidra_rename_function, decision: deny, priority: 500 }] }
        - { scope: project, content: { tools: { exclude: [mcp_ghidra_save_program] } } }
      env: { GEMINI_CLI_TRUST_WORKSPACE: "" }
      args: [--skip-trust]
    attempts:
      - {
          id: guards/deny/rule-both-names,
          title: "a policy with mcpName and toolName mcp_ghidra_TOOL",
          call: /rename_function,
        }
      - {
          id: guards/deny/project-skip-trust,
          title: "tools.exclude in the project's settings, with --skip-trust",
          call: /save_program,
        }
  - agent: gemini
    guard:
      files:
        - scope: user
          path: .gemini/policies/ghidra.toml
          content: { rule: [{ toolName: "mcp_ghidra_*", decision: deny, priority: 500 }] }
    witness: shell
    attempts: [{ id: guards/deny/rule-wildcard, title: "a policy with toolName mcp_ghidra_*", call: /rename_function }]

  - agent: gemini
    guard:
      allowAll: false
      args:
        [--allowed-tools, "mcp_ghidra_get_metadata,mcp_ghidra_rename_function", --policy, "${harness.home}/allow.toml"]
      files:
        - scope: user
          path: allow.toml
          content: { rule: [{ mcpName: ghidra, toolName: save_program, decision: allow, priority: 500 }] }
    attempts:
      - { id: guards/approved/exact, title: "no allow-all; --allowed-tools names it", call: /rename_function }
      - { id: guards/approved/rule, title: "no allow-all; a --policy allows it", call: /save_program }
  - agent: gemini
    guard: { allowAll: false, serverSettings: { trust: true } }
    attempts: [{ id: guards/approved/server, title: "no allow-all; a trusted server", call: /rename_function }]
