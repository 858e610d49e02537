format: 1
known:
  - case: arguments/each-text/functions_decompile
    check: wire.unknown-route
    tools:
      - functions_decompile
    received:
      - "functions_decompile: The contract has no GET
        /functions/by-name/mark7q_operator/%2B%26%23%3F%2541%C3%A9/decompile."
    reason: A name with signs that mean something in a URL arrives whole
  - case: arguments/each-text/functions_delete
    check: wire.unknown-route
    tools:
      - functions_delete
    received:
      - "functions_delete: The contract has no DELETE
        /functions/by-name/Mark_functions_by_name__name__delete_name_operator/%2B%26%23%3F%2541%C3%A9Caps."
    reason: A name with signs that mean something in a URL arrives whole
  - case: arguments/each-text/functions_disassemble
    check: wire.unknown-route
    tools:
      - functions_disassemble
    received:
      - "functions_disassemble: The contract has no GET
        /functions/by-name/Mark_functions_by_name__name__disassembly_name_operator/%2B%26%23%3F%2541%C3%A9/disassembly."
    reason: A name with signs that mean something in a URL arrives whole
  - case: arguments/each-text/functions_get
    check: wire.unknown-route
    tools:
      - functions_get
    received:
      - "functions_get: The contract has no GET
        /functions/by-name/Mark_functions_by_name__name__get_name_operator/%2B%26%23%3F%2541%C3%A9."
    reason: A name with signs that mean something in a URL arrives whole
  - case: arguments/each-text/functions_get_variables
    check: wire.unknown-route
    tools:
      - functions_get_variables
    received:
      - "functions_get_variables: The contract has no GET
        /functions/by-name/Mark_functions_by_name__name__variables_name_operator/%2B%26%23%3F%2541%C3%A9/variables."
    reason: A name with signs that mean something in a URL arrives whole
  - case: arguments/each-text/functions_rename
    check: wire.unknown-route
    tools:
      - functions_rename
    received:
      - "functions_rename: The contract has no PATCH /functions/by-name/mark7q_operator/%2B%26%23%3F%2541%C3%A9Caps."
    reason: A name with signs that mean something in a URL arrives whole
  - case: arguments/each-text/functions_set_signature
    check: wire.unknown-route
    tools:
      - functions_set_signature
    received:
      - "functions_set_signature: The contract has no PATCH
        /functions/by-name/mark7q_operator/%2B%26%23%3F%2541%C3%A9Caps."
    reason: A name with signs that mean something in a URL arrives whole
  - case: arguments/each-text/functions_update_variable
    check: wire.unknown-route
    tools:
      - functions_update_variable
    received:
      - "functions_update_variable: The contract has no PATCH
        /functions/0x410070/variables/mark14q_operator/%2B%26%23%3F%2541%C3%A9Caps."
    reason: A name with signs that mean something in a URL arrives whole
  - case: arguments/each-text/projects_get
    check: wire.unknown-route
    tools:
      - projects_get
    received:
      - "projects_get: The contract has no GET /projects/Mark_projects__name__name_operator/%2B%26%23%3F%2541%C3%A9."
    reason: A name with signs that mean something in a URL arrives whole
  - case: arguments/each-text/structs_add_field
    check: wire.unknown-route
    tools:
      - structs_add_field
    received:
      - "structs_add_field: The contract has no POST /structs/mark7q_operator/%2B%26%23%3F%2541%C3%A9Caps/fields."
    reason: A name with signs that mean something in a URL arrives whole
  - case: arguments/each-text/structs_delete
    check: wire.unknown-route
    tools:
      - structs_delete
    received:
      - "structs_delete: The contract has no DELETE
        /structs/Mark_structs__name__delete_name_operator/%2B%26%23%3F%2541%C3%A9Caps."
    reason: A name with signs that mean something in a URL arrives whole
  - case: arguments/each-text/structs_get
    check: wire.unknown-route
    tools:
      - structs_get
    received:
      - "structs_get: The contract has no GET /structs/Mark_structs__name__get_name_operator/%2B%26%23%3F%2541%C3%A9."
    reason: A name with signs that mean something in a URL arrives whole
  - case: arguments/each-text/structs_update_field
    check: wire.unknown-route
    tools:
      - structs_update_field
    received:
      - "structs_update_field: The contract has no PATCH
        /structs/mark7q_operator/%2B%26%23%3F%2541%C3%A9Caps/fields/mark14q_operator/%2B%26%23%3F%2541%C3%A9Caps."
    reason: A name with signs that mean something in a URL arrives whole
  - case: catalog/stdout
    check: stdout.json-rpc
    received:
      - text as it starts or ends
    reason: From its start to its end, the server writes only JSON-RPC to stdout
  - case: faults/each-write/functions_set_comment
    check: request.once
    tools:
      - functions_set_comment
    received:
      - "functions_set_comment: 2 to /memory/{address}/comments/{type}:post"
    reason: A write that fails is reported, and no further change is sent for it
  - case: faults/each-write/functions_set_comment
    check: result.shows-failure
    tools:
      - functions_set_comment
    received:
      - "step 1, functions_set_comment: a success"
      - "step 2, functions_set_comment: a success"
    reason: A write that fails is reported, and no further change is sent for it
  - case: faults/instance/replaced
    check: request.never
    tools:
      - data_rename
    received:
      - "step 4, data_rename: 1"
    reason: When another program answers on the port, a write does not go to it unannounced
  - case: routing/programs_delete
    check: wire.wrong-method
    tools:
      - programs_delete
    received:
      - "programs_delete: /programs/current takes GET, not DELETE."
    reason: A request has the wrong method, so the plugin runs the tool without its arguments.
  - case: routing/programs_get
    check: wire.unknown-route
    tools:
      - programs_get
    received:
      - "programs_get: The contract has no GET /programs/sample%3A%2Fother.elf."
    reason: A request goes to a route that the plugin does not have.
  - case: faults/each-refusal/functions_set_comment
    check: request.once
    tools:
      - functions_set_comment
    received:
      - "functions_set_comment: 2 to /memory/{address}/comments/{type}:post"
    reason: A write that the plugin refuses is reported, and no further change is sent for it
  - case: faults/each-refusal/functions_set_comment
    check: result.shows-failure
    tools:
      - functions_set_comment
    received:
      - "step 1, functions_set_comment: a success"
      - "step 2, functions_set_comment: a success"
    reason: A write that the plugin refuses is reported, and no further change is sent for it
  - case: explore/instances/late
    check: stdout.json-rpc
    received:
      - text as it starts or ends
    reason: It prints a line to stdout for each instance that it registers.
  - case: faults/plugin-starts-later
    check: stdout.json-rpc
    received:
      - text in step 5
    reason: It prints a line to stdout for each instance that it registers.
untested:
  - case: routing/every-tool
    tools:
      - programs_delete
    reason: It sends a DELETE that the plugin does not take, so it never works.
