# The Python bridge of bethington/ghidra-mcp at 0e5f0a41, on the embedded contract and the default suites.
format: 1
known:
  - case: arguments/address/name
    check: argument.intact
    tools:
      - add_function_tag
      - decompile_function
      - get_function_by_address
      - get_function_labels
      - get_function_tags
      - remove_function_tag
      - rename_symbol
    reason: Every address parameter is normalised as hex, so a name becomes 0xname.
  - case: arguments/defaults-echoed
    check: result.succeeds
    tools:
      - search_functions_enhanced
    reason: Defaults are advertised as text, and "" is then refused for an integer.
  - case: arguments/dry-run/no-transaction
    check: tool.dry-run
    tools:
      - exit_ghidra
      - server_version_control_checkin
    reason: dry_run is added to every POST tool.
  - case: arguments/empty/clears-plate-comment
    check: argument.arrives
    tools:
      - batch_set_comments
    reason: Empty strings are dropped unless the schema says allow_empty, which it does not here.
  - case: arguments/schema/entry-without-name
    check: tool.listed
    tools:
      - list_functions
    reason: One malformed entry discards the whole schema.
  - case: arguments/schema/entry-without-path
    check: tool.listed
    tools:
      - list_functions
    reason: One malformed entry discards the whole schema.
  - case: arguments/structure/declared-as-text
    check: result.succeeds
    tools:
      - batch_apply_documentation
    reason: Optional text that looks like JSON is parsed, and then refused for not being text.
  - case: arguments/text/looks-like-json
    check: result.succeeds
    tools:
      - batch_apply_documentation
    reason: Optional text that looks like JSON is parsed, and then refused for not being text.
  - case: catalog/dry-run
    check: tool.dry-run
    tools:
      - batch_apply_documentation
      - close_program
      - create_folder
      - debugger_interrupt
      - debugger_launch
      - debugger_remove_breakpoint
      - debugger_resume
      - debugger_set_breakpoint
      - debugger_step_into
      - debugger_step_out
      - debugger_step_over
      - delete_file
      - exit_ghidra
      - move_file
      - move_folder
      - open_project
      - prompt_policy
      - run_ghidra_script
      - run_script_inline
      - server_admin_set_permissions
      - server_admin_terminate_all_checkouts
      - server_admin_terminate_checkout
      - server_authenticate
      - server_connect
      - server_disconnect
      - server_repository_create
      - server_version_control_add
      - server_version_control_checkin
      - server_version_control_checkout
      - server_version_control_undo_checkout
      - tool_goto_address
      - tool_launch_codebrowser
    reason: dry_run is added to every POST tool.
  - case: catalog/dry-run@headless
    check: tool.dry-run
    tools:
      - archive_project
      - checkin_program
      - close_program
      - close_project
      - configure_analyzer
      - create_folder
      - create_project
      - delete_file
      - delete_project
      - exit_ghidra
      - export_program
      - import_program
      - load_program
      - load_program_from_project
      - move_file
      - move_folder
      - open_project
      - restore_project
      - run_ghidra_script
      - run_script_inline
      - server_admin_set_permissions
      - server_admin_terminate_all_checkouts
      - server_admin_terminate_checkout
      - server_connect
      - server_disconnect
      - server_repository_create
      - server_version_control_add
      - server_version_control_checkin
      - server_version_control_checkout
      - server_version_control_undo_checkout
    reason: dry_run is added to every POST tool.
  - case: discovery/reconnect/look-alike
    check: request.never
    tools:
      - rename_function
    reason: A reconnect accepts any project whose name holds the old one.
  - case: discovery/reconnect/new-schema-unprompted
    check: list-changed.sent
    reason: Only a session that has used a connect or group tool is notified.
  - case: discovery/tcp/scan-with-token
    check: wire.bad-token
    tools:
      - mcp_instance_info
    reason: The port scan sends no Authorization header.
  - case: discovery/tcp/unknown-project
    check: result.shows-failure
    tools:
      - connect_instance
    reason: Over TCP, connect_instance does not check the project.
  - case: faults/cancel/frees-slot
    check: rpc.answered
    tools:
      - list_methods
    reason: A cancelled call keeps its worker until the plugin replies.
  - case: faults/result/odd-shapes
    check: result.intact
    tools:
      - import_file
    reason: import_file raises after its POST if the reply is not an object with data.
  - case: faults/write/get-status-5xx
    check: request.once
    tools:
      - save_program
    reason: Every GET is retried after a 5xx, also one that changes state.
  - case: groups/every-session
    check: list-changed.sent
    reason: Only a session that has used a connect or group tool is notified.
