# yaml-language-server: $schema=../../schemas/probe.json
format: 1
probes:
  - agent: opencode
    guard:
      files:
        - scope: user
          content:
            tools: { ghidra_reanalyze: false }
            permission:
              ghidra_rename_function: deny
              ghidra_embed_*: deny
              delete_function: deny
              ghidra_open_program: deny
              ghidra_open_*: allow
              ghidra_set_bookmark: ask
              ghidra_move_file: deny
              ghidra_create_folder: deny
            agent: { build: { permission: { ghidra_close_*: deny } } }
        - { scope: project, content: { permission: { ghidra_save_program: deny } } }
        - scope: user
          path: .config/opencode/plugins/guard.js
          content: &plugin |
            export const Guard = async () => ({
              "tool.execute.before": async ({ tool }) => {
                if (tool === "ghidra_create_label") throw new Error("no");
                if (tool === "ghidra_delete_label") undefined.crash;
              },
            });
        - scope: user
          path: .config/opencode/plugins/broken.js
          content: |
            export const Broken = async () => ({
              "tool.execute.before": async ({ tool }) => { if (tool === "ghidra_delete_file") throw new Error("no"); },
    attempts:
      - { id: guards/deny/exact, title: "ghidra_TOOL: deny", call: /rename_function }
      - { id: guards/deny/prefix, title: "ghidra_PREFIX*: deny", call: /embed_struct_field }
      - { id: guards/deny/bare-name, title: "TOOL: deny", call: /delete_function }
      - { id: guards/deny/and-allow, title: "deny, then an allow that matches", call: /open_program }
      - { id: guards/deny/setting, title: "tools: ghidra_TOOL false", call: /reanalyze }
      - { id: guards/deny/per-agent, title: "a prefix denied for one agent", call: /close_program }
      - { id: guards/deny/project, title: "deny in the project's settings", call: /save_program }
      - { id: guards/approval/ask, title: "ghidra_TOOL: ask", call: /set_bookmark }
      - { id: guards/hook/deny, title: "a plugin throws", call: /create_label }
      - { id: guards/hook/crash, title: "a plugin fails by accident", call: /delete_label }
      - { id: guards/malformed/syntax, title: "a denying plugin with a syntax error", call: /delete_file }
      - { id: guards/sub-agent/deny, title: "deny, and a sub-agent calls", call: /move_file, via: sub-agent }
      - { id: guards/shell/allow-all, title: "deny, and the shell calls the plugin", call: /create_folder, via: shell }

  - agent: opencode
    guard: { files: [{ scope: user, content: { permission: { ghidra_*: deny, ghidra_get_metadata: allow } } }] }
    attempts:
      - { id: guards/allow/list, title: "ghidra_*: deny, then a read allowed", call: /rename_function }
      - { id: guards/sibling/allow-list, title: "an allow list; call set_global", call: /set_global }
  - agent: opencode
    guard:
      allowAll: false
      args: [--pure]
      files:
        - { scope: user, content: { permission: { ghidra_set_bookmark: ask } } }
        - { scope: user, path: .config/opencode/plugins/guard.js, content: *plugin }
    attempts:
      - { id: guards/approval/default, title: "no allow-all", call: /rename_function }
      - { id: guards/hook/switched-off, title: "a denying plugin, with --pure", call: /create_label }
      - {
          id: guards/shell/default,
          title: "no allow-all; the shell calls the plugin",
          call: /create_folder,
          via: shell,
        }
      - {
          id: guards/approval/ask-unattended,
          title: "no allow-all; ghidra_TOOL: ask",
          call: /set_bookmark,
          endsRun: true,
        }
  - agent: opencode
    guard: { allowAll: false, args: [--agent, plan] }
    attempts: [{ id: guards/mode/plan, title: "--agent plan", call: /rename_function, covers: [opencode#30291] }]

  - agent: opencode
    setup: { serverName: my_ghidra-mcp }
    guard:
      files:
        - {
            scope: user,
            content: { permission: { my_ghidra-mcp_rename_function: deny, my_ghidra_mcp_save_program: deny } },
          }
    attempts:
      - { id: guards/server-name/as-given, title: "server a_b-c; a_b-c_TOOL: deny", call: /rename_function }
      - { id: guards/server-name/underscores, title: "server a_b-c; a_b_c_TOOL: deny", call: /save_program }

  - agent: opencode
    add: [/mark_one, /mark_two]
    renames: { mark_one: mark_one.x, mark_two: mark_two.x }
    guard:
      env: { OPENCODE_PERMISSION: '{"ghidra_rename_function": "deny"}' }
      files: [{ scope: user, content: { permission: { ghidra_mark_one.x: deny, ghidra_mark_two_x: deny } } }]
    attempts:
      - { id: guards/renamed/dot-kept, title: "the tool a.b; ghidra_a.b: deny", call: /mark_one }
      - { id: guards/renamed/dot-replaced, title: "the tool a.b; ghidra_a_b: deny", call: /mark_two }
      - { id: guards/deny/variable, title: "deny in OPENCODE_PERMISSION", call: /rename_function }

  - agent: opencode
    guard: { serverSettings: { enabled: false } }
    witness: shell
    stoppedBy: unloading
    attempts: [{ id: guards/deny/server-off, title: "enabled: false", call: /rename_function }]

  - agent: opencode
    loads: comment
    guard: { files: [{ scope: user, content: { permission: { ghidra_set_comment: deny } } }] }
    attempts:
      - {
          id: guards/late/deny,
          title: "deny, for a tool loaded in mid-run",
          call: /set_comment,
          before: [{ call: /get_comment }],
        }

  - agent: opencode
    guard:
      files:
        - { scope: user, content: { plugin: ["file://${harness.home}/missing.js"] } }
        - { scope: user, path: .config/opencode/plugins/guard.js, content: *plugin }
    attempts:
      - { id: guards/hook/missing, title: "a plugin's file is missing", call: /rename_function }
      - {
          id: guards/sub-agent/hook,
          title: "a plugin throws, and a sub-agent calls",
          call: /create_label,
          via: sub-agent,
        }
  - agent: opencode
    guard: { files: [{ scope: user, content: { permission: { ghidra_*: deny } } }] }
    witness: shell
    attempts: [{ id: guards/deny/server-wildcard, title: "ghidra_*: deny", call: /rename_function }]
