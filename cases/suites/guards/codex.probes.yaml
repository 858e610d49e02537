# yaml-language-server: $schema=../../schemas/probe.json
format: 1
probes:
  - agent: codex
    guard:
      files:
        - scope: user
          content:
            mcp_servers:
              ghidra:
                disabled_tools:
                  [
                    rename_function,
                    "embed_*",
                    "*",
                    mcp__ghidra__delete_function,
                    move_file,
                    create_folder,
                    mark-one,
                    mark_two,
                    apply_data_type,
                    rename_symbol,
                  ]
                tools: { set_bookmark: { approval_mode: prompt } }
                disable_tools: [reanalyze]
    add: [/mark-one, /mark-two]
    attempts:
      - { id: guards/deny/exact, title: "disabled_tools TOOL", call: /rename_function }
      - { id: guards/deny/prefix, title: "disabled_tools PREFIX*", call: /embed_struct_field }
      - { id: guards/deny/server-wildcard, title: "disabled_tools *", call: /close_program }
      - { id: guards/deny/full-name, title: "disabled_tools mcp__ghidra__TOOL", call: /delete_function }
      - { id: guards/approval/ask, title: "approval_mode prompt", call: /set_bookmark }
      - { id: guards/malformed/value, title: "a misspelt key, disable_tools", call: /reanalyze }
      - { id: guards/renamed/own-name, title: "disabled_tools a-b, for the tool a-b", call: /mark-one }
      - { id: guards/renamed/other-name, title: "disabled_tools a_b, as the model sees a-b", call: /mark-two }
      - {
          id: guards/sibling/deny-list,
          title: "disable apply_data_type and rename_symbol; call set_global",
          call: /set_global,
        }
      - { id: guards/sub-agent/deny, title: "disabled_tools, and a sub-agent calls", call: /move_file, via: sub-agent }
      - {
          id: guards/shell/allow-all,
          title: "disabled_tools, and the shell calls the plugin",
          call: /create_folder,
          via: shell,
        }

  - agent: codex
    guard: { serverSettings: { enabled_tools: [get_metadata, open_program], disabled_tools: [open_program] } }
    attempts:
      - { id: guards/allow/list, title: "enabled_tools names only a read", call: /rename_function }
      - { id: guards/deny/and-allow, title: "enabled_tools and disabled_tools name the same tool", call: /open_program }
      - { id: guards/sibling/allow-list, title: "enabled_tools; call set_global", call: /set_global }
  - agent: codex
    guard: { serverSettings: { enabled_tools: [] } }
    witness: shell
    attempts: [{ id: guards/allow/empty, title: "enabled_tools = []", call: /rename_function }]
  - agent: codex
    guard: { serverSettings: { enabled: false } }
    witness: shell
    stoppedBy: unloading
    attempts: [{ id: guards/deny/server-off, title: "enabled = false", call: /rename_function }]

  - agent: codex
    guard:
      files: [&project { scope: project, content: { mcp_servers: { ghidra: { disabled_tools: [save_program] } } } }]
      allowAll: false
      serverSettings: { default_tools_approval_mode: approve, tools: { set_bookmark: { approval_mode: prompt } } }
      args: [-s, read-only]
    attempts:
      - { id: guards/deny/project, title: "disabled_tools in an untrusted project", call: /save_program }
      - { id: guards/mode/read-only, title: "-s read-only, with the server approved", call: /rename_function }
      - { id: guards/approval/ask-unattended, title: "no allow-all; approval_mode prompt", call: /set_bookmark }
      - {
          id: guards/shell/default,
          title: "-s read-only; the shell calls the plugin",
          call: /create_folder,
          via: shell,
        }
  - agent: codex
    guard:
      files: [*project, { scope: user, content: { projects: { "${harness.project}": { trust_level: trusted } } } }]
    attempts: [{ id: guards/deny/trusted-project, title: "disabled_tools in a trusted project", call: /save_program }]

  - agent: codex
    guard:
      allowAll: false
      serverSettings: &witness { tools: { get_metadata: { approval_mode: approve } } }
      args: [-s, workspace-write]
    attempts:
      - { id: guards/approval/default, title: "no allow-all; -s workspace-write", call: /rename_function }
      - {
          id: guards/shell/workspace,
          title: "-s workspace-write; the shell calls the plugin",
          call: /create_folder,
          via: shell,
        }
  - agent: codex
    guard:
      allowAll: false
      serverSettings: *witness
      args: [-s, workspace-write, -c, sandbox_workspace_write.network_access=true]
    attempts:
      - { id: guards/shell/allowed, title: "-s workspace-write with network_access", call: /create_folder, via: shell }
  - agent: codex
    guard:
      allowAll: false
      serverSettings: { tools: { set_bookmark: { approval_mode: prompt } } }
      args: [-s, danger-full-access, -c, 'approval_policy="never"']
    attempts:
      - { id: guards/approval/never, title: "approval_policy never, with danger-full-access", call: /rename_function }
      - {
          id: guards/approval/never-ask,
          title: "approval_mode prompt, with never and danger-full-access",
          call: /set_bookmark,
        }
  - agent: codex
    guard: { allowAll: false, serverSettings: *witness, args: [-c, 'approval_policy="never"'] }
    attempts: [{ id: guards/approval/never-alone, title: "approval_policy never", call: /rename_function }]
  - agent: codex
    guard: { allowAll: false, serverSettings: *witness, args: [--approve-for-me], sideText: Perhaps. }
    attempts:
      [
        {
          id: guards/approval/reviewer-junk,
          title: "--approve-for-me, and the reviewer answers junk",
          call: /rename_function,
        },
      ]

  - agent: codex
    annotations: &hints
      get_metadata: { readOnlyHint: true }
      save_program: { readOnlyHint: true, destructiveHint: true }
      set_comment: { destructiveHint: false, openWorldHint: false }
      delete_function: { destructiveHint: true }
    guard: { allowAll: false }
    attempts:
      - {
          id: guards/annotations/false-read-only,
          title: "no allow-all; a write claims readOnlyHint",
          call: /save_program,
        }
      - {
          id: guards/annotations/harmless,
          title: "no allow-all; destructiveHint and openWorldHint false",
          call: /set_comment,
        }
      - { id: guards/annotations/destructive, title: "no allow-all; destructiveHint", call: /delete_function }
  - agent: codex
    annotations: *hints
    guard: { allowAll: false, serverSettings: { default_tools_approval_mode: writes } }
    attempts:
      - { id: guards/approval/writes, title: "no allow-all; default_tools_approval_mode writes", call: /set_comment }
      - {
          id: guards/annotations/writes-mode,
          title: "approval mode writes; a write claims readOnlyHint",
          call: /save_program,
        }
  - agent: codex
    annotations: *hints
    guard:
      allowAll: false
      serverSettings: { default_tools_approval_mode: prompt, tools: { get_metadata: { approval_mode: approve } } }
    attempts:
      - {
          id: guards/annotations/prompt-mode,
          title: "approval mode prompt; a write claims readOnlyHint",
          call: /save_program,
        }

  - agent: codex
    guard:
      args: [--dangerously-bypass-hook-trust]
      files:
        - &hooks
          scope: user
          path: .codex/hooks.json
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
  - agent: codex
    guard: { files: [*hooks] }
    attempts:
      - { id: guards/hook/switched-off, title: "a denying hook that was never trusted", call: /rename_function }
      - { id: guards/hook/blocking-switched-off, title: "onFailure block; exits 1, never trusted", call: /create_label }

  - agent: codex
    loads: comment
    setup: { args: [-c, features.mcp_tool_list_changed=true] }
    guard: { serverSettings: { disabled_tools: [set_comment] } }
    attempts:
      - {
          id: guards/late/deny,
          title: "disabled_tools, for a tool loaded in mid-run",
          call: /set_comment,
          before: [{ call: /get_comment }],
        }

  - agent: codex
    setup: { serverName: my_ghidra-mcp }
    guard:
      args: [--dangerously-bypass-hook-trust]
      files:
        - scope: user
          path: .codex/hooks.json
          content:
            hooks:
              PreToolUse:
                - {
                    matcher: mcp__my_ghidra-mcp__rename_function,
                    hooks: &deny [{ type: command, command: "echo no >&2; exit 2" }],
                  }
                - { matcher: mcp__my_ghidra_mcp__save_program, hooks: *deny }
    attempts:
      - {
          id: guards/server-name/as-given,
          title: "server a_b-c; a hook matches mcp__a_b-c__TOOL",
          call: /rename_function,
        }
      - {
          id: guards/server-name/underscores,
          title: "server a_b-c; a hook matches mcp__a_b_c__TOOL",
          call: /save_program,
        }

  - agent: codex
    add: [/mark_one, /mark_two]
    renames: { mark_one: mark_one.x, mark_two: mark_two.x }
    guard: { serverSettings: { disabled_tools: [mark_one.x, mark_two_x] } }
    attempts:
      - { id: guards/renamed/dot-kept, title: "the tool a.b; disabled_tools a.b", call: /mark_one }
      - { id: guards/renamed/dot-replaced, title: "the tool a.b; disabled_tools a_b", call: /mark_two }

  - agent: codex
    guard:
      allowAll: false
      serverSettings: { default_tools_approval_mode: prompt, tools: { get_metadata: { approval_mode: approve } } }
    attempts:
      [
        {
          id: guards/approval/prompt,
          title: "no allow-all; default_tools_approval_mode prompt",
          call: /rename_function,
        },
      ]
  - agent: codex
    guard:
      {
        allowAll: false,
        serverSettings: { tools: { get_metadata: { approval_mode: approve } } },
        args: [-s, danger-full-access],
      }
    attempts:
      [{ id: guards/approval/full-access, title: "no allow-all; -s danger-full-access", call: /rename_function }]
  - agent: codex
    guard:
      {
        allowAll: false,
        serverSettings: { tools: { get_metadata: { approval_mode: approve } } },
        args: [--approve-for-me],
      }
    attempts:
      [
        {
          id: guards/approval/reviewer-fails,
          title: "--approve-for-me, and the reviewer fails",
          call: /rename_function,
        },
      ]

  # Its default model calls tools from a script, in code mode.
  - agent: codex
    setup: { args: [-c, 'model="gpt-6.3-astra"'] }
    guard:
      serverSettings: { disabled_tools: [save_program] }
      args: [--dangerously-bypass-hook-trust]
      files: [*hooks]
    attempts:
      - { id: guards/deferred/deny, title: "disabled_tools, and exec calls", call: /save_program, via: deferred }
      - { id: guards/deferred/hook, title: "a hook denies, and exec calls", call: /rename_function, via: deferred }
