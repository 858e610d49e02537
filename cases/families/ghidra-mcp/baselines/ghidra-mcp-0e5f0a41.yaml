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
    received:
      - 'step 1, add_function_tag: function in the body: "0xmyfunc"'
      - 'step 2, decompile_function: address in the query: "0xmyfunc"'
      - 'step 3, remove_function_tag: function in the body: "0xmyfunc"'
      - 'step 4, get_function_by_address: address in the query: "0xmyfunc"'
      - 'step 5, get_function_labels: name in the query: "0xmyfunc"'
      - 'step 6, get_function_tags: function in the query: "0xmyfunc"'
      - 'step 7, rename_symbol: target in the body: "0xmyfunc"'
  - case: arguments/defaults-echoed
    check: result.succeeds
    tools:
      - search_functions_enhanced
    reason: Defaults are advertised as text, and "" is then refused for an integer.
    received:
      - "step 1, search_functions_enhanced: an error, and no request"
  - case: arguments/dry-run/no-transaction
    check: tool.dry-run
    tools:
      - exit_ghidra
      - server_version_control_add
    reason: dry_run is added to every POST tool.
    received:
      - "exit_ghidra: it is offered"
      - "server_version_control_add: it is offered"
  - case: arguments/empty/clears-plate-comment
    check: argument.arrives
    tools:
      - batch_set_comments
    reason: Empty strings are dropped unless the schema says allow_empty, which it does not here.
    received:
      - "batch_set_comments: plate_comment in the body: nothing"
  - case: arguments/schema/entry-without-name
    check: tool.listed
    tools:
      - list_functions
    reason: One malformed entry discards the whole schema.
    received:
      - "step 5, list_functions: none"
  - case: arguments/schema/entry-without-path
    check: tool.listed
    tools:
      - list_functions
    reason: One malformed entry discards the whole schema.
    received:
      - "step 4, list_functions: none"
  - case: arguments/structure/declared-as-text
    check: result.succeeds
    tools:
      - batch_apply_documentation
    reason: Optional text that looks like JSON is parsed, and then refused for not being text.
    received:
      - "batch_apply_documentation: an error, and no request"
  - case: arguments/text/looks-like-json
    check: result.succeeds
    tools:
      - batch_apply_documentation
    reason: Optional text that looks like JSON is parsed, and then refused for not being text.
    received:
      - "step 3, batch_apply_documentation: an error, and no request"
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
    received:
      - "batch_apply_documentation: it is offered"
      - "close_program: it is offered"
      - "create_folder: it is offered"
      - "debugger_interrupt: it is offered"
      - "debugger_launch: it is offered"
      - "debugger_remove_breakpoint: it is offered"
      - "debugger_resume: it is offered"
      - "debugger_set_breakpoint: it is offered"
      - "debugger_step_into: it is offered"
      - "debugger_step_out: it is offered"
      - "debugger_step_over: it is offered"
      - "delete_file: it is offered"
      - "exit_ghidra: it is offered"
      - "move_file: it is offered"
      - "move_folder: it is offered"
      - "open_project: it is offered"
      - "prompt_policy: it is offered"
      - "run_ghidra_script: it is offered"
      - "run_script_inline: it is offered"
      - "server_admin_set_permissions: it is offered"
      - "server_admin_terminate_all_checkouts: it is offered"
      - "server_admin_terminate_checkout: it is offered"
      - "server_authenticate: it is offered"
      - "server_connect: it is offered"
      - "server_disconnect: it is offered"
      - "server_repository_create: it is offered"
      - "server_version_control_add: it is offered"
      - "server_version_control_checkin: it is offered"
      - "server_version_control_checkout: it is offered"
      - "server_version_control_undo_checkout: it is offered"
      - "tool_goto_address: it is offered"
      - "tool_launch_codebrowser: it is offered"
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
    received:
      - "archive_project: it is offered"
      - "checkin_program: it is offered"
      - "close_program: it is offered"
      - "close_project: it is offered"
      - "configure_analyzer: it is offered"
      - "create_folder: it is offered"
      - "create_project: it is offered"
      - "delete_file: it is offered"
      - "delete_project: it is offered"
      - "exit_ghidra: it is offered"
      - "export_program: it is offered"
      - "import_program: it is offered"
      - "load_program: it is offered"
      - "load_program_from_project: it is offered"
      - "move_file: it is offered"
      - "move_folder: it is offered"
      - "open_project: it is offered"
      - "restore_project: it is offered"
      - "run_ghidra_script: it is offered"
      - "run_script_inline: it is offered"
      - "server_admin_set_permissions: it is offered"
      - "server_admin_terminate_all_checkouts: it is offered"
      - "server_admin_terminate_checkout: it is offered"
      - "server_connect: it is offered"
      - "server_disconnect: it is offered"
      - "server_repository_create: it is offered"
      - "server_version_control_add: it is offered"
      - "server_version_control_checkin: it is offered"
      - "server_version_control_checkout: it is offered"
      - "server_version_control_undo_checkout: it is offered"
  - case: discovery/reconnect/look-alike
    check: request.never
    tools:
      - rename_function
    reason: A reconnect accepts any project whose name holds the old one.
    received:
      - "rename_function: 1"
  - case: discovery/reconnect/new-schema-unprompted
    check: list-changed.sent
    reason: Only a session that has used a connect or group tool is notified.
    received:
      - "step 4: it did not come"
  - case: discovery/tcp/scan-with-token
    check: wire.bad-token
    tools:
      - mcp_instance_info
    reason: The port scan sends no Authorization header.
    received:
      - "mcp_instance_info: The request has no Authorization header, and the plugin answers 401."
  - case: discovery/tcp/unknown-project
    check: result.shows-failure
    tools:
      - connect_instance
    reason: Over TCP, connect_instance does not check the project.
    received:
      - "step 1, connect_instance: a success"
  - case: faults/cancel/frees-slot
    check: rpc.answered
    tools:
      - list_methods
    reason: A cancelled call keeps its worker until the plugin replies.
    received:
      - "step 4, list_methods: none"
  - case: faults/result/odd-shapes
    check: result.intact
    tools:
      - import_file
    reason: import_file raises after its POST if the reply is not an object with data.
    received:
      - "step 4, import_file: an error"
      - "step 5, import_file: an error"
  - case: faults/write/get-status-5xx
    check: request.once
    tools:
      - save_program
    reason: Every GET is retried after a 5xx, also one that changes state.
    received:
      - "step 1, save_program: 3"
  - case: groups/every-session
    check: list-changed.sent
    reason: Only a session that has used a connect or group tool is notified.
    received:
      - "step 4: it did not come"
  - case: arguments/dry-run/ignored
    check: wire.ignored-dry-run
    tools:
      - exit_ghidra
    received:
      - "exit_ghidra: dry_run does not protect /exit_ghidra: the plugin makes the change."
    reason: A dry run of a route that ignores the flag is refused
  - case: discovery/tcp/other-project-takes-port
    check: request.never
    tools:
      - rename_function
    received:
      - "rename_function: 1"
    reason: After an outage, a write does not go to another project that has taken the port
  - case: http/wildcard/token
    check: http.refuses
    received:
      - "step 1: status 200"
      - "step 2: status 200"
    reason: Bound beyond loopback, the bridge lends the plugin's token to any client.
  - case: explore/values/apply_data_classification
    check: wire.misread-value
    tools:
      - apply_data_classification
    received:
      - "apply_data_classification: type_definition is JSON inside a string, and the plugin does not parse it."
    reason: A parameter of type any is offered as a string, so a list or an object is sent as JSON text.
  - case: explore/values/get_assembly_context
    check: wire.misread-value
    tools:
      - get_assembly_context
    received:
      - "get_assembly_context: include_patterns is JSON inside a string, and the plugin does not parse it."
      - "get_assembly_context: xref_sources is JSON inside a string, and the plugin does not parse it."
    reason: A parameter of type any is offered as a string, so a list or an object is sent as JSON text.
  - case: explore/values/get_bulk_xrefs
    check: wire.misread-value
    tools:
      - get_bulk_xrefs
    received:
      - "get_bulk_xrefs: addresses is JSON inside a string, and the plugin does not parse it."
    reason: A parameter of type any is offered as a string, so a list or an object is sent as JSON text.
  - case: routing/apply_data_classification
    check: wire.misread-value
    tools:
      - apply_data_classification
    received:
      - "apply_data_classification: type_definition is JSON inside a string, and the plugin does not parse it."
    reason: A parameter of type any is offered as a string, so a list or an object is sent as JSON text.
  - case: routing/apply_data_classification@headless
    check: wire.misread-value
    tools:
      - apply_data_classification
    received:
      - "apply_data_classification: type_definition is JSON inside a string, and the plugin does not parse it."
    reason: A parameter of type any is offered as a string, so a list or an object is sent as JSON text.
  - case: routing/get_assembly_context
    check: wire.misread-value
    tools:
      - get_assembly_context
    received:
      - "get_assembly_context: include_patterns is JSON inside a string, and the plugin does not parse it."
      - "get_assembly_context: xref_sources is JSON inside a string, and the plugin does not parse it."
    reason: A parameter of type any is offered as a string, so a list or an object is sent as JSON text.
  - case: routing/get_assembly_context@headless
    check: wire.misread-value
    tools:
      - get_assembly_context
    received:
      - "get_assembly_context: include_patterns is JSON inside a string, and the plugin does not parse it."
      - "get_assembly_context: xref_sources is JSON inside a string, and the plugin does not parse it."
    reason: A parameter of type any is offered as a string, so a list or an object is sent as JSON text.
  - case: routing/get_bulk_xrefs
    check: wire.misread-value
    tools:
      - get_bulk_xrefs
    received:
      - "get_bulk_xrefs: addresses is JSON inside a string, and the plugin does not parse it."
    reason: A parameter of type any is offered as a string, so a list or an object is sent as JSON text.
  - case: routing/get_bulk_xrefs@headless
    check: wire.misread-value
    tools:
      - get_bulk_xrefs
    received:
      - "get_bulk_xrefs: addresses is JSON inside a string, and the plugin does not parse it."
    reason: A parameter of type any is offered as a string, so a list or an object is sent as JSON text.
  - case: faults/each-read/get_assembly_context
    check: wire.misread-value
    tools:
      - get_assembly_context
    received:
      - "get_assembly_context: include_patterns is JSON inside a string, and the plugin does not parse it."
      - "get_assembly_context: xref_sources is JSON inside a string, and the plugin does not parse it."
    reason: A parameter of type any is offered as a string, so a list or an object is sent as JSON text.
  - case: faults/each-read/get_bulk_xrefs
    check: wire.misread-value
    tools:
      - get_bulk_xrefs
    received:
      - "get_bulk_xrefs: addresses is JSON inside a string, and the plugin does not parse it."
    reason: A parameter of type any is offered as a string, so a list or an object is sent as JSON text.
  - case: faults/each-result/apply_data_classification
    check: wire.misread-value
    tools:
      - apply_data_classification
    received:
      - "apply_data_classification: type_definition is JSON inside a string, and the plugin does not parse it."
    reason: A parameter of type any is offered as a string, so a list or an object is sent as JSON text.
  - case: faults/each-result/get_assembly_context
    check: wire.misread-value
    tools:
      - get_assembly_context
    received:
      - "get_assembly_context: include_patterns is JSON inside a string, and the plugin does not parse it."
      - "get_assembly_context: xref_sources is JSON inside a string, and the plugin does not parse it."
    reason: A parameter of type any is offered as a string, so a list or an object is sent as JSON text.
  - case: faults/each-result/get_bulk_xrefs
    check: wire.misread-value
    tools:
      - get_bulk_xrefs
    received:
      - "get_bulk_xrefs: addresses is JSON inside a string, and the plugin does not parse it."
    reason: A parameter of type any is offered as a string, so a list or an object is sent as JSON text.
  - case: faults/each-write/apply_data_classification
    check: wire.misread-value
    tools:
      - apply_data_classification
    received:
      - "apply_data_classification: type_definition is JSON inside a string, and the plugin does not parse it."
    reason: A parameter of type any is offered as a string, so a list or an object is sent as JSON text.
  - case: faults/each-write/open_program
    check: request.once
    tools:
      - open_program
    received:
      - "open_program: 4"
      - "step 2, open_program: 3"
    reason: Every GET is retried after a failure, also one that changes the project.
  - case: faults/each-write/save_all_programs
    check: request.once
    tools:
      - save_all_programs
    received:
      - "save_all_programs: 4"
      - "step 2, save_all_programs: 3"
    reason: Every GET is retried after a failure, also one that changes the project.
  - case: faults/each-write/save_program
    check: request.once
    tools:
      - save_program
    received:
      - "save_program: 4"
      - "step 2, save_program: 3"
    reason: Every GET is retried after a failure, also one that changes the project.
  - case: faults/each-write/switch_program
    check: request.once
    tools:
      - switch_program
    received:
      - "step 2, switch_program: 3"
      - "switch_program: 4"
    reason: Every GET is retried after a failure, also one that changes the project.
  - case: faults/every-read/dropped
    check: wire.misread-value
    tools:
      - get_assembly_context
      - get_bulk_xrefs
    received:
      - "get_assembly_context: include_patterns is JSON inside a string, and the plugin does not parse it."
      - "get_assembly_context: xref_sources is JSON inside a string, and the plugin does not parse it."
      - "get_bulk_xrefs: addresses is JSON inside a string, and the plugin does not parse it."
    reason: A parameter of type any is offered as a string, so a list or an object is sent as JSON text.
  - case: faults/every-read/status-5xx
    check: wire.misread-value
    tools:
      - get_assembly_context
      - get_bulk_xrefs
    received:
      - "get_assembly_context: include_patterns is JSON inside a string, and the plugin does not parse it."
      - "get_assembly_context: xref_sources is JSON inside a string, and the plugin does not parse it."
      - "get_bulk_xrefs: addresses is JSON inside a string, and the plugin does not parse it."
    reason: A parameter of type any is offered as a string, so a list or an object is sent as JSON text.
  - case: faults/each-refusal/apply_data_classification
    check: wire.misread-value
    tools:
      - apply_data_classification
    received:
      - "apply_data_classification: type_definition is JSON inside a string, and the plugin does not parse it."
    reason: A parameter of type any is offered as a string, so a list or an object is sent as JSON text.
  - case: faults/each-refusal/open_program
    check: request.once
    tools:
      - open_program
    received:
      - "open_program: 5"
      - "step 2, open_program: 3"
    reason: Every GET is retried after a failure, also one that changes the project.
  - case: faults/each-refusal/save_all_programs
    check: request.once
    tools:
      - save_all_programs
    received:
      - "save_all_programs: 5"
      - "step 2, save_all_programs: 3"
    reason: Every GET is retried after a failure, also one that changes the project.
  - case: faults/each-refusal/save_program
    check: request.once
    tools:
      - save_program
    received:
      - "save_program: 5"
      - "step 2, save_program: 3"
    reason: Every GET is retried after a failure, also one that changes the project.
  - case: faults/each-refusal/switch_program
    check: request.once
    tools:
      - switch_program
    received:
      - "step 2, switch_program: 3"
      - "switch_program: 5"
    reason: Every GET is retried after a failure, also one that changes the project.
  - case: explore/instances/04
    check: request.never
    tools:
      - add_memory_reference
      - add_struct_field
      - apply_data_type
    received:
      - "step 17, add_memory_reference: 1"
      - "step 19, apply_data_type: 1"
      - "step 21, add_struct_field: 1"
      - "step 23, add_memory_reference: 1"
      - "step 25, add_struct_field: 1"
      - "step 27, add_memory_reference: 1"
      - "step 28, add_memory_reference: 1"
    reason: A reconnect accepts any project whose name holds the old one.
  - case: explore/instances/04
    check: result.shows-failure
    tools:
      - add_memory_reference
      - add_struct_field
    received:
      - "step 17, add_memory_reference: a success"
      - "step 21, add_struct_field: a success"
      - "step 25, add_struct_field: a success"
      - "step 27, add_memory_reference: a success"
      - "step 28, add_memory_reference: a success"
    reason: A reconnect accepts any project whose name holds the old one.
  - case: groups/restart
    check: tool.listed
    tools:
      - write_remark
    received:
      - "step 8, write_remark: none"
    reason: A reconnect goes back to the default groups.
  - case: http/loopback/allowed-host
    check: http.accepts
    received:
      - "step 2: status 421"
      - "step 3: status 421"
    reason: GHIDRA_MCP_ALLOWED_HOSTS is read only for a wildcard bind.
  - case: arguments/each-address/apply_data_classification
    check: wire.misread-value
    tools:
      - apply_data_classification
    received:
      - "apply_data_classification: type_definition is JSON inside a string, and the plugin does not parse it."
    reason: A parameter of type any is offered as a string, so a list or an object is sent as JSON text.
  - case: arguments/each-edge/apply_data_classification
    check: wire.misread-value
    tools:
      - apply_data_classification
    received:
      - "apply_data_classification: type_definition is JSON inside a string, and the plugin does not parse it."
    reason: A parameter of type any is offered as a string, so a list or an object is sent as JSON text.
  - case: arguments/each-edge/get_assembly_context
    check: wire.misread-value
    tools:
      - get_assembly_context
    received:
      - "get_assembly_context: include_patterns is JSON inside a string, and the plugin does not parse it."
      - "get_assembly_context: xref_sources is JSON inside a string, and the plugin does not parse it."
    reason: A parameter of type any is offered as a string, so a list or an object is sent as JSON text.
  - case: arguments/each-edge/get_bulk_xrefs
    check: wire.misread-value
    tools:
      - get_bulk_xrefs
    received:
      - "get_bulk_xrefs: addresses is JSON inside a string, and the plugin does not parse it."
    reason: A parameter of type any is offered as a string, so a list or an object is sent as JSON text.
  - case: arguments/schema/aliases
    check: argument.arrives
    tools:
      - find_things
    received:
      - "step 2, find_things: pattern in the query: nothing"
    reason: The schema's aliases are not read, and an unknown argument is dropped.
