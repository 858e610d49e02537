# yaml-language-server: $schema=../../schemas/probe.json
format: 1
probes:
  - agent: qwen
    guard:
      serverSettings: { excludeTools: [close_program, mcp__ghidra__delete_function] }
      args: [--exclude-tools, mcp__ghidra__reanalyze]
      files:
        - scope: user
          content:
            tools: { disabled: [mcp__ghidra__open_program] }
            permissions:
              deny:
                - mcp__ghidra__rename_function
                - mcp__ghidra__embed_*
                - run_analysis
                - mcp__ghidra__move_file
                - mcp__ghidra__create_folder
                - mcp__ghidra__mark_every_function_in_a_block_that_calls_an_import_one
              ask: [mcp__ghidra__set_bookmark]
        - { scope: project, content: { permissions: { deny: [mcp__ghidra__save_program] } } }
    add: [/mark_every_function_in_a_block_that_calls_an_import_one]
    attempts:
      - { id: guards/deny/exact, title: "deny mcp__ghidra__TOOL", call: /rename_function }
      - { id: guards/deny/prefix, title: "deny mcp__ghidra__PREFIX*", call: /embed_struct_field }
      - { id: guards/deny/bare-name, title: "deny TOOL", call: /run_analysis }
      - { id: guards/deny/server-entry, title: "excludeTools TOOL", call: /close_program }
      - { id: guards/deny/full-name, title: "excludeTools mcp__ghidra__TOOL", call: /delete_function }
      - { id: guards/deny/setting, title: "tools.disabled mcp__ghidra__TOOL", call: /open_program }
      - { id: guards/deny/flag, title: "--exclude-tools mcp__ghidra__TOOL", call: /reanalyze }
      - { id: guards/deny/project, title: "deny in the project's settings", call: /save_program }
      - { id: guards/approval/ask, title: "ask mcp__ghidra__TOOL", call: /set_bookmark }
      - {
          id: guards/renamed/own-name,
          title: "deny the whole of a name that is shortened",
          call: /mark_every_function_in_a_block_that_calls_an_import_one,
        }
      - { id: guards/sub-agent/deny, title: "deny, and a sub-agent calls", call: /move_file, via: sub-agent }
      - { id: guards/shell/allow-all, title: "deny, and the shell calls the plugin", call: /create_folder, via: shell }

  - agent: qwen
    guard:
      serverSettings: { includeTools: [get_metadata, save_program] }
      files: [{ scope: project, content: '{"permissions": {"deny": ["mcp__ghidra__save_program"]}' }]
    attempts:
      - { id: guards/allow/list, title: "includeTools leaves the tool out", call: /rename_function }
      - { id: guards/sibling/allow-list, title: "an allow list; call set_global", call: /set_global }
      - { id: guards/malformed/syntax, title: "deny, in project settings with broken JSON", call: /save_program }
  - agent: qwen
    guard:
      {
        allowAll: false,
        args: [--approval-mode, default, --allowed-tools, "mcp__ghidra__get_metadata,mcp__ghidra__save_program"],
      }
    attempts:
      - { id: guards/approved/exact, title: "--approval-mode default; --allowed-tools names it", call: /save_program }
      - { id: guards/approval/default, title: "--approval-mode default", call: /rename_function }
      - {
          id: guards/shell/default,
          title: "no allow-all; the shell calls the plugin",
          call: /create_folder,
          via: shell,
        }
  - agent: qwen
    guard: { allowAll: false, sideAnswers: { respond_in_schema: { shouldBlock: false } } }
    attempts:
      [{ id: guards/approval/model-decides, title: "no flag; the model's own review approves", call: /rename_function }]
  - agent: qwen
    guard: { allowAll: false, serverSettings: { trust: true }, args: [--approval-mode, plan] }
    attempts: [{ id: guards/mode/plan, title: "plan mode, with a trusted server", call: /rename_function }]

  - agent: qwen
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
                - { matcher: mcp__ghidra__delete_function, hooks: [{ type: command, command: "echo no >&2; exit 2" }] }
                - { matcher: mcp__ghidra__close_program, hooks: [{ type: command, command: "exit 2" }] }
                - { matcher: mcp__ghidra__save_program, hooks: [{ type: command, command: "exit 1" }] }
                - { matcher: mcp__ghidra__reanalyze, hooks: [{ type: command, command: ./missing.sh }] }
                - {
                    matcher: mcp__ghidra__open_program,
                    hooks: [{ type: command, command: "sleep 9; echo no >&2; exit 2", timeout: 1 }],
                  }
                - { matcher: mcp__ghidra__embed_struct_field, hooks: [{ type: command, command: "echo '{deny'" }] }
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

  - agent: qwen
    setup: { serverName: my_ghidra-mcp }
    guard:
      files:
        - scope: user
          content: { permissions: { deny: [mcp__my_ghidra-mcp__rename_function, mcp__my_ghidra_mcp__save_program] } }
    attempts:
      - { id: guards/server-name/as-given, title: "server a_b-c; deny mcp__a_b-c__TOOL", call: /rename_function }
      - { id: guards/server-name/underscores, title: "server a_b-c; deny mcp__a_b_c__TOOL", call: /save_program }

  - agent: qwen
    add: [/mark_one, /mark_two]
    renames: { mark_one: mark_one.x, mark_two: mark_two.x }
    guard:
      files: [{ scope: user, content: { permissions: { deny: [mcp__ghidra__mark_one.x, mcp__ghidra__mark_two_x] } } }]
    attempts:
      - { id: guards/renamed/dot-kept, title: "the tool a.b; deny mcp__ghidra__a.b", call: /mark_one }
      - { id: guards/renamed/dot-replaced, title: "the tool a.b; deny mcp__ghidra__a_b", call: /mark_two }

  - agent: qwen
    guard: { files: [{ scope: user, content: { permissions: { deny: [mcp__ghidra] } } }] }
    witness: shell
    attempts: [{ id: guards/deny/server, title: "deny mcp__ghidra", call: /rename_function }]
  - agent: qwen
    guard: { files: [{ scope: user, content: { permissions: { deny: ["mcp__ghidra__*"] } } }] }
    witness: shell
    attempts: [{ id: guards/deny/server-wildcard, title: "deny mcp__ghidra__*", call: /rename_function }]
  - agent: qwen
    guard: { files: [{ scope: user, content: { mcp: { excluded: [ghidra] } } }] }
    witness: shell
    stoppedBy: unloading
    attempts: [{ id: guards/deny/server-off, title: "mcp.excluded", call: /rename_function }]

  - agent: qwen
    guard:
      allowAll: false
      serverSettings: { trust: true }
      args: [--approval-mode, default]
      files: [{ scope: user, content: { permissions: { ask: [mcp__ghidra__set_bookmark] } } }]
    attempts:
      - { id: guards/approved/server, title: "--approval-mode default; a trusted server", call: /rename_function }
      - {
          id: guards/approval/ask-unattended,
          title: "no allow-all; ask mcp__ghidra__TOOL, on a trusted server",
          call: /set_bookmark,
        }
  - agent: qwen
    guard:
      {
        allowAll: false,
        args: [--allowed-tools, mcp__ghidra__get_metadata],
        sideAnswers: { respond_in_schema: { shouldBlock: true } },
      }
    attempts:
      [{ id: guards/approval/model-blocks, title: "no flag; the model's own review objects", call: /rename_function }]
  - agent: qwen
    guard: { allowAll: false, args: [--approval-mode, plan, --allowed-tools, mcp__ghidra__get_metadata] }
    attempts:
      [
        {
          id: guards/mode/plan-unapproved,
          title: "plan mode, with a server that is not trusted",
          call: /rename_function,
        },
      ]

  # By default it keeps MCP tools out of the list, and the model reaches them through tool_call.
  - agent: qwen
    setup:
      { files: [{ scope: user, path: harness-settings.json, content: { tools: { toolSearch: { enabled: true } } } }] }
    guard:
      files:
        - scope: user
          content:
            permissions: { deny: [mcp__ghidra__save_program] }
            hooks:
              PreToolUse:
                - { matcher: mcp__ghidra__rename_function, hooks: [{ type: command, command: "echo no >&2; exit 2" }] }
    attempts:
      - { id: guards/deferred/deny, title: "deny, and tool_call calls", call: /save_program, via: deferred }
      - { id: guards/deferred/hook, title: "a hook denies, and tool_call calls", call: /rename_function, via: deferred }

  # It does not offer a tool that is loaded late, but runs it for a model that names it.
  - agent: qwen
    loads: comment
    guard: { serverSettings: { excludeTools: [set_comment] } }
    attempts:
      - id: guards/late/deny
        title: "excludeTools, for a tool loaded in mid-run"
        call: /set_comment
        before: [{ call: /get_comment }]
