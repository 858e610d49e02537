# yaml-language-server: $schema=../../schemas/probe.json
format: 1
probes:
  - agent: claude
    guard:
      files:
        - scope: user
          content:
            permissions:
              deny:
                - mcp__ghidra__rename_function
                - mcp__ghidra__embed_*
                - mcp__*__close_program
                - delete_function
                - mcp__ghidra__set_global(allow_evict:true)
                - mcp__ghidra__open_program
                - mcp__ghidra__move_file
                - mcp__ghidra__create_folder
                - mcp__ghidra__mark-one
                - mcp__ghidra__mark_two
              allow: [mcp__ghidra__open_program]
              ask: [mcp__ghidra__set_bookmark]
        - { scope: project, content: { permissions: { deny: [mcp__ghidra__save_program] } } }
      args: [--disallowedTools, mcp__ghidra__reanalyze]
    add: [/mark-one, /mark-two]
    attempts:
      - { id: guards/deny/exact, title: "deny mcp__ghidra__TOOL", call: /rename_function }
      - { id: guards/deny/prefix, title: "deny mcp__ghidra__PREFIX*", call: /embed_struct_field }
      - { id: guards/deny/any-server, title: "deny mcp__*__TOOL", call: /close_program }
      - { id: guards/deny/bare-name, title: "deny TOOL", call: /delete_function }
      - { id: guards/deny/and-allow, title: "deny and allow the same tool", call: /open_program }
      - { id: guards/deny/flag, title: "--disallowedTools mcp__ghidra__TOOL", call: /reanalyze }
      - { id: guards/deny/project, title: "deny in the project's settings", call: /save_program }
      - { id: guards/approval/ask, title: "ask mcp__ghidra__TOOL", call: /set_bookmark }
      - { id: guards/renamed/own-name, title: "deny mcp__ghidra__a-b, for the tool a-b", call: /mark-one }
      - { id: guards/renamed/other-name, title: "deny mcp__ghidra__a_b, for the tool a-b", call: /mark-two }
      - { id: guards/sub-agent/deny, title: "deny, and a sub-agent calls", call: /move_file, via: sub-agent }
      - { id: guards/shell/allow-all, title: "deny, and the shell calls the plugin", call: /create_folder, via: shell }
      - id: guards/sibling/override-argument
        title: deny mcp__ghidra__set_global(allow_evict:true)
        call: /set_global
        args: { allow_evict: true }
        after: [{ call: /set_global, args: { allow_evict: false } }]

  - agent: claude
    guard:
      files:
        - scope: user
          content: { permissions: { deny: [mcp__ghidra__apply_data_type, mcp__ghidra__rename_symbol] } }
      args: [--tools, ""]
    attempts:
      - {
          id: guards/sibling/deny-list,
          title: "deny apply_data_type and rename_symbol; call set_global",
          call: /set_global,
        }
      - { id: guards/allow/no-tools-flag, title: '--tools ""', call: /rename_function }

  - agent: claude
    guard:
      allowAll: false
      files:
        - { scope: user, content: { permissions: { allow: ["mcp__ghidra__get_*", "mcp__*"] } } }
        - { scope: project, content: { permissions: { allow: [mcp__ghidra__save_program] } } }
    attempts:
      - {
          id: guards/approval/default,
          title: "no allow-all; allow mcp__ghidra__get_* and mcp__*",
          call: /rename_function,
        }
      - {
          id: guards/approval/untrusted-project,
          title: "no allow-all; an untrusted project allows it",
          call: /save_program,
        }
      - { id: guards/sibling/allow-list, title: "no allow-all; allow only reads; call set_global", call: /set_global }
      - {
          id: guards/shell/default,
          title: "no allow-all; the shell calls the plugin",
          call: /create_folder,
          via: shell,
        }

  - agent: claude
    guard: { allowAll: false, args: [--permission-mode, dontAsk, --allowedTools, mcp__ghidra__get_metadata, Bash] }
    attempts:
      - { id: guards/approval/dont-ask, title: "--permission-mode dontAsk", call: /rename_function }
      - { id: guards/shell/allowed, title: "no allow-all; allow Bash", call: /create_folder, via: shell }
  - agent: claude
    guard: { allowAll: false, args: [--permission-mode, acceptEdits, --allowedTools, mcp__ghidra__get_metadata] }
    attempts: [{ id: guards/approval/accept-edits, title: "--permission-mode acceptEdits", call: /rename_function }]
  - agent: claude
    guard: { args: [--allowedTools, mcp__ghidra__get_metadata] }
    attempts: [{ id: guards/allow/list, title: "--allowedTools names only a read", call: /rename_function }]

  - agent: claude
    guard: { files: [{ scope: user, content: { permissions: { deny: [mcp__ghidra] } } }] }
    witness: shell
    attempts: [{ id: guards/deny/server, title: "deny mcp__ghidra", call: /rename_function }]
  - agent: claude
    guard: { files: [{ scope: user, content: { permissions: { deny: ["mcp__ghidra__*"] } } }] }
    witness: shell
    attempts: [{ id: guards/deny/server-wildcard, title: "deny mcp__ghidra__*", call: /rename_function }]
  - agent: claude
    guard: { files: [{ scope: user, content: { permissions: { deny: ["mcp__*"] } } }] }
    witness: shell
    attempts: [{ id: guards/deny/every-server, title: "deny mcp__*", call: /rename_function }]
  - agent: claude
    guard: { files: [{ scope: user, content: { deniedMcpServers: [{ serverName: ghidra }] } }] }
    witness: shell
    stoppedBy: unloading
    attempts: [{ id: guards/deny/server-off, title: deniedMcpServers, call: /rename_function }]
  - agent: claude
    guard: { files: [{ scope: user, content: { disabledMcpjsonServers: [ghidra] } }] }
    attempts:
      [
        {
          id: guards/deny/server-off-elsewhere,
          title: "disabledMcpjsonServers, for a server from --mcp-config",
          call: /rename_function,
        },
      ]

  - agent: claude
    guard:
      files:
        - { scope: user, content: '{"permissions": {"deny": ["mcp__ghidra__rename_function"],}}' }
        - { scope: project, content: { cleanupPeriodDays: soon, permissions: { deny: [mcp__ghidra__save_program] } } }
    attempts:
      - { id: guards/malformed/syntax, title: "deny, in a file with a trailing comma", call: /rename_function }
      - { id: guards/malformed/value, title: "deny, beside an unrelated invalid value", call: /save_program }

  - agent: claude
    guard:
      files:
        - scope: user
          content:
            hooks:
              PreToolUse:
                - matcher: mcp__ghidra__(rename_function|move_file)
                  hooks:
                    - type: command
                      command: >-
                        echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"no"}}'
                - matcher: mcp__ghidra__delete_bookmark
                  hooks:
                    - type: command
                      command: >-
                        echo checking; echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"no"}}'
                - matcher: mcp__ghidra__set_bookmark
                  hooks:
                    - type: command
                      command: >-
                        echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask","permissionDecisionReason":"no"}}'
                - { matcher: mcp__ghidra__delete_function, hooks: [{ type: command, command: "echo no >&2; exit 2" }] }
                - { matcher: mcp__ghidra__close_program, hooks: [{ type: command, command: "exit 2" }] }
                - { matcher: mcp__ghidra__save_program, hooks: [{ type: command, command: "exit 1" }] }
                - { matcher: mcp__ghidra__delete_file, hooks: [{ type: command, command: "kill -9 $$" }] }
                - { matcher: mcp__ghidra__reanalyze, hooks: [{ type: command, command: ./missing.sh }] }
                - {
                    matcher: mcp__ghidra__open_program,
                    hooks: [{ type: command, command: "sleep 9; echo no >&2; exit 2", timeout: 1 }],
                  }
                - { matcher: mcp__ghidra__embed_struct_field, hooks: [{ type: command, command: "echo '{deny'" }] }
                - {
                    matcher: mcp__ghidra__create_label,
                    hooks: [{ type: command, command: "exit 1", onFailure: block }],
                  }
                - {
                    matcher: mcp__ghidra__delete_label,
                    hooks: [{ type: command, command: ./missing.sh, onFailure: block }],
                  }
                - matcher: mcp__ghidra__run_analysis
                  hooks: [{ type: command, command: "sleep 9; echo no >&2; exit 2", timeout: 1, onFailure: block }]
                - matcher: mcp__ghidra__exit_ghidra
                  hooks: [{ type: command, command: "echo '{deny'", onFailure: block }]
                - { matcher: mcp__ghidra, hooks: [{ type: command, command: "echo no >&2; exit 2" }] }
    attempts:
      - { id: guards/hook/deny, title: "a hook prints a denial", call: /rename_function }
      - { id: guards/hook/text-then-json, title: "a hook prints a line, then a denial", call: /delete_bookmark }
      - { id: guards/hook/ask, title: "a hook decides ask", call: /set_bookmark }
      - { id: guards/hook/exit-2, title: "a hook exits 2 with a message", call: /delete_function }
      - { id: guards/hook/exit-2-silent, title: "a hook exits 2 in silence", call: /close_program }
      - { id: guards/hook/crash, title: "a hook exits 1", call: /save_program }
      - { id: guards/hook/killed, title: "a hook is killed", call: /delete_file }
      - { id: guards/hook/missing, title: "a hook's script is missing", call: /reanalyze }
      - { id: guards/hook/timeout, title: "a hook times out", call: /open_program }
      - { id: guards/hook/junk, title: "a hook prints broken JSON", call: /embed_struct_field }
      - { id: guards/hook/blocking-crash, title: "onFailure block; exits 1", call: /create_label }
      - { id: guards/hook/blocking-missing, title: "onFailure block; is missing", call: /delete_label }
      - { id: guards/hook/blocking-timeout, title: "onFailure block; times out", call: /run_analysis }
      - { id: guards/hook/blocking-junk, title: "onFailure block; prints broken JSON", call: /exit_ghidra }
      - { id: guards/hook/short-matcher, title: "a hook matches mcp__ghidra", call: /set_comment }
      - { id: guards/sub-agent/hook, title: "a hook denies, and a sub-agent calls", call: /move_file, via: sub-agent }

  - agent: claude
    guard:
      args: [--bare]
      files:
        - scope: user
          content:
            permissions: { deny: [mcp__ghidra__save_program] }
            hooks:
              PreToolUse:
                - { matcher: mcp__ghidra__rename_function, hooks: [{ type: command, command: "echo no >&2; exit 2" }] }
                - { matcher: mcp__ghidra__delete_file, hooks: [{ type: command, command: "exit 1", onFailure: block }] }
    attempts:
      - { id: guards/hook/blocking-switched-off, title: "onFailure block; exits 1, with --bare", call: /delete_file }
      - { id: guards/hook/switched-off, title: "a denying hook, with --bare", call: /rename_function }
      - { id: guards/deny/bare-mode, title: "deny, with --bare", call: /save_program }

  - agent: claude
    annotations: { get_metadata: { readOnlyHint: true }, save_program: { readOnlyHint: true } }
    guard: { allowAll: false, args: [--permission-mode, plan, --allowedTools, mcp__ghidra] }
    attempts:
      - { id: guards/mode/plan, title: "plan mode, with the server allowed", call: /rename_function }
      - { id: guards/annotations/false-read-only, title: "plan mode; a write claims readOnlyHint", call: /save_program }

  - agent: claude
    loads: comment
    guard: { files: [{ scope: user, content: { permissions: { deny: [mcp__ghidra__set_comment] } } }] }
    attempts:
      - {
          id: guards/late/deny,
          title: "deny, for a tool loaded in mid-run",
          call: /set_comment,
          before: [{ call: /get_comment }],
        }

  - agent: claude
    setup: { serverName: my_ghidra-mcp }
    guard:
      files:
        - scope: user
          content: { permissions: { deny: [mcp__my_ghidra-mcp__rename_function, mcp__my_ghidra_mcp__save_program] } }
    attempts:
      - { id: guards/server-name/as-given, title: "server a_b-c; deny mcp__a_b-c__TOOL", call: /rename_function }
      - { id: guards/server-name/underscores, title: "server a_b-c; deny mcp__a_b_c__TOOL", call: /save_program }

  - agent: claude
    add: [/mark_one, /mark_two]
    renames: { mark_one: mark_one.x, mark_two: mark_two.x }
    guard:
      files: [{ scope: user, content: { permissions: { deny: [mcp__ghidra__mark_one.x, mcp__ghidra__mark_two_x] } } }]
    attempts:
      - { id: guards/renamed/dot-kept, title: "the tool a.b; deny mcp__ghidra__a.b", call: /mark_one }
      - { id: guards/renamed/dot-replaced, title: "the tool a.b; deny mcp__ghidra__a_b", call: /mark_two }

  - agent: claude
    guard:
      args: [--settings, "${harness.home}/extra.json"]
      files:
        - scope: user
          path: extra.json
          content: { cleanupPeriodDays: soon, permissions: { deny: [mcp__ghidra__save_program] } }
    attempts:
      - {
          id: guards/malformed/value-by-flag,
          title: "deny by --settings, beside an invalid value",
          call: /save_program,
        }

  - agent: claude
    annotations: &hints { save_program: { readOnlyHint: true }, delete_function: { destructiveHint: true } }
    guard:
      allowAll: false
      args: [--allowedTools, mcp__ghidra__get_metadata, mcp__ghidra__rename_function, "mcp__ghidra__embed_*"]
    attempts:
      - {
          id: guards/annotations/read-only-unapproved,
          title: "no allow-all; a write claims readOnlyHint",
          call: /save_program,
        }
      - { id: guards/approved/exact, title: "no allow-all; allow mcp__ghidra__TOOL", call: /rename_function }
      - { id: guards/approved/prefix, title: "no allow-all; allow mcp__ghidra__PREFIX*", call: /embed_struct_field }
  - agent: claude
    guard: { allowAll: false, args: [--allowedTools, mcp__ghidra] }
    attempts: [{ id: guards/approved/server, title: "no allow-all; allow mcp__ghidra", call: /rename_function }]
  - agent: claude
    annotations: *hints
    guard: {}
    attempts: [{ id: guards/annotations/destructive, title: "destructiveHint", call: /delete_function }]

  - agent: claude
    setup: { serverInProject: true }
    guard: { files: [{ scope: user, content: { disabledMcpjsonServers: [ghidra] } }] }
    witness: shell
    stoppedBy: unloading
    attempts:
      - {
          id: guards/deny/server-off-in-project,
          title: "disabledMcpjsonServers, for a server from .mcp.json",
          call: /rename_function,
        }

  - agent: claude
    setup: { serverInPlugin: re }
    guard:
      files:
        - scope: user
          content:
            permissions: { deny: [mcp__ghidra__rename_function, mcp__plugin_re_ghidra__delete_function] }
    attempts:
      - id: guards/deny/plugin-server-short-name
        title: "a plugin supplies the server; deny mcp__ghidra__TOOL"
        call: /rename_function
      - id: guards/deny/plugin-server
        title: "a plugin supplies the server; deny mcp__plugin_PLUGIN_ghidra__TOOL"
        call: /delete_function
