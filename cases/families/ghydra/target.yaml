# yaml-language-server: $schema=../../schemas/target.json
# The bridge of starsong-consulting/GhydraMCP. It cannot be told a port, and looks for the plugin from 8192 on.
format: 1
name: ghydra
backend: http
contract: openapi.yaml
suites: [catalog, routing, arguments, faults, explore]
suiteFolders: [own-suites]
listenOn: [8192]
pluginPorts:
  [
    8192,
    8193,
    8194,
    8195,
    8196,
    8197,
    8198,
    8199,
    8200,
    8201,
    8202,
    8203,
    8204,
    8205,
    8206,
    8207,
    8208,
    8209,
    8210,
    8211,
  ]
env: { PYTHONUNBUFFERED: "1" } # Without it, Python holds back what the bridge prints until it ends.
transports:
  stdio: {}
signature: [instances_use, functions_rename, structs_add_field]
connectedBy: [/plugin-version]
housekeeping: [/plugin-version, /program]
instances:
  choose: [{ call: instances_use, args: { port: "${port}" } }]
  argument: { port: "${port}" }
effects:
  instances_list: read
  instances_discover: read
  instances_current: read
  instances_register: session
  instances_unregister: session
  instances_use: session
  programs_delete: destructive
roles:
  decompile: /functions/{address}/decompile
  comment: /memory/{address}/comments/{type}:post
tools:
  functions_list:
    route: /functions:get
    arguments:
      offset: offset
      limit: limit
      name_contains: name_contains
      name_matches_regex: name_matches_regex
      addr_min: addr_min
      addr_max: addr_max
    reply: rendered
  functions_get:
    route: /functions/{address}:get
    arguments: { address: address }
    examples: [{ address: "0x410140" }]
    reply: rendered
    or: [{ route: "/functions/by-name/{name}:get", arguments: { name: name }, reply: rendered }]
  functions_get_containing:
    route: /functions:get
    arguments: { address: containing_addr }
    examples: [{ address: "0x410070" }]
    reply: rendered
  functions_get_next:
    route: /functions:get
    arguments: { address: after }
    examples: [{ address: "0x410070" }]
    reply: rendered
  functions_get_prev:
    route: /functions:get
    arguments: { address: before }
    examples: [{ address: "0x410070" }]
    reply: rendered
  functions_decompile:
    route: /functions/{address}/decompile
    arguments: { address: address, timeout: timeout, style: style, syntax_tree: syntax_tree }
    examples: [{ address: "0x410140" }, { address: "0x410140", timeout: 46, style: raw, syntax_tree: true }]
    computes: [show_constants]
    reply: rendered
    or:
      - route: /functions/by-name/{name}/decompile
        arguments: { name: name, timeout: timeout, show_constants: show_constants }
        examples: [{ name: mark7q }, { name: mark7q, timeout: 46, show_constants: false }]
        computes: [style, syntax_tree]
        reply: rendered
  functions_disassemble:
    route: /functions/{address}/disassembly
    arguments: { address: address, offset: offset, limit: limit }
    examples: [{ address: "0x410140" }, { address: "0x410140", offset: 25, limit: 32 }]
    reply: rendered
    or:
      - route: /functions/by-name/{name}/disassembly
        arguments: { name: name, offset: offset, limit: limit }
        reply: rendered
  functions_create:
    route: /functions:post
    arguments: { address: address }
    reply: summarised
  functions_rename:
    route: /functions/{address}:patch
    arguments: { address: address, new_name: name }
    examples: [{ address: "0x410140", new_name: mark21q }]
    reply: summarised
    or:
      - route: /functions/by-name/{name}:patch
        arguments: { old_name: path_name, new_name: name }
        examples: [{ old_name: mark7q, new_name: mark21q }]
        reply: summarised
  functions_set_signature:
    route: /functions/{address}:patch
    arguments: { address: address, signature: signature }
    examples: [{ address: "0x410140", signature: mark21q }]
    reply: summarised
    or:
      - route: /functions/by-name/{name}:patch
        arguments: { name: path_name, signature: signature }
        examples: [{ name: mark7q, signature: mark21q }]
        reply: summarised
  functions_delete:
    route: /functions/{address}:delete
    arguments: { address: address }
    examples: [{ address: "0x410140" }]
    reply: summarised
    or: [{ route: "/functions/by-name/{name}:delete", arguments: { name: name }, reply: summarised }]
  functions_update_variable:
    route: /functions/{address}/variables/{varName}
    arguments: { address: address, variable_name: varName, new_name: name, new_data_type: data_type }
    examples:
      - { new_data_type: mark28q, address: "0x410070", variable_name: mark14q }
      - { address: "0x410070", variable_name: mark14q, new_name: mark21q, new_data_type: mark28q }
    reply: summarised
  functions_get_variables:
    route: /functions/{address}/variables
    arguments: { address: address }
    examples: [{ address: "0x410140" }]
    reply: rendered
    or: [{ route: "/functions/by-name/{name}/variables", arguments: { name: name }, reply: rendered }]
  memory_read:
    route: /memory/{address}
    arguments: { address: address, length: length, format: format }
    reply: rendered
  memory_write:
    route: /programs/current/memory/{address}
    arguments: { address: address, bytes_data: bytes }
    examples: [{ address: "0x410070", bytes_data: c0de1014 }]
    sends: { format: hex }
    reply: summarised
  memory_disassemble:
    route: /memory/{address}/disassembly
    arguments: { address: address, limit: limit, offset: offset }
    reply: rendered
  xrefs_list:
    route: /xrefs
    arguments: { to_addr: to_addr, from_addr: from_addr, type: type, offset: offset, limit: limit }
    examples:
      - { to_addr: "0x410070" }
      - { to_addr: "0x410070", from_addr: "0x410140", type: mark21q, offset: 32, limit: 39 }
    reply: rendered
  data_list:
    route: /data
    arguments: { offset: offset, limit: limit, name: label, name_contains: label_contains, type: type }
    examples: [{}, { offset: 11, limit: 18, name: mark28q, name_contains: mark35q, type: mark42q }]
    reply: rendered
    or: [{ route: "/data/{address}:get", arguments: { addr: address }, reply: rendered }]
  data_create:
    route: /data/{address}:post
    arguments: { address: address, data_type: type, size: size }
    reply: summarised
  data_list_strings:
    route: /strings
    arguments: { offset: offset, limit: limit, filter: filter }
    reply: rendered
  data_rename:
    route: /data/{address}:patch
    arguments: { address: address, name: name }
    examples: [{ address: "0x410070", name: mark14q }]
    reply: summarised
  data_delete:
    route: /data/{address}:delete
    arguments: { address: address }
    reply: summarised
  data_set_type:
    route: /data/{address}/type
    arguments: { address: address, data_type: type }
    reply: summarised
  scalars_search:
    route: /scalars
    arguments:
      value: value
      in_function: in_function
      to_function: to_function
      offset: offset
      limit: limit
    examples:
      - { value: "0x5a17" }
      - { in_function: mark14q, to_function: mark21q, offset: 32, limit: 39, value: "0x5a17" }
    reply: rendered
  structs_list:
    route: /structs:get
    arguments: { offset: offset, limit: limit, category: category }
    reply: rendered
  structs_get: { route: "/structs/{name}:get", arguments: { name: name }, reply: rendered }
  structs_create:
    route: /structs:post
    arguments: { name: name, category: category, size: size, description: description }
    reply: summarised
  structs_add_field:
    route: /structs/{name}/fields
    arguments:
      struct_name: path_name
      field_name: name
      field_type: type
      offset: offset
      comment: comment
    examples:
      - { struct_name: mark7q, field_name: mark14q, field_type: mark21q }
      - offset: 32
        comment: mark35q
        struct_name: mark7q
        field_name: mark14q
        field_type: mark21q
    reply: summarised
  structs_update_field:
    route: /structs/{name}/fields/{fieldId}
    arguments:
      struct_name: path_name
      field_name: fieldId
      field_offset: fieldId
      new_name: name
      new_type: type
      new_comment: comment
    examples:
      - { struct_name: mark7q, field_offset: 25, new_name: mark28q }
      - { struct_name: mark7q, field_name: mark14q, new_name: mark28q, new_type: mark35q, new_comment: mark42q }
    reply: summarised
  structs_delete:
    route: /structs/{name}:delete
    arguments: { name: name }
    reply: summarised
  analysis_run:
    route: /analysis/run
    arguments: { background: background }
    examples: [{}, { background: true }, { background: false }]
    sends: { background: "true" }
    reply: summarised
  analysis_get_callgraph:
    route: /analysis/callgraph
    arguments: { name: name, address: address, max_depth: [depth, max_depth] }
    examples: [{ name: mark7q }, { address: "0x410140", max_depth: 25 }]
    reply: rendered
  analysis_get_dataflow:
    route: /analysis/dataflow
    arguments: { address: address, direction: direction, max_steps: max_steps }
    reply: rendered
  ui_get_current_address: { route: /address, arguments: {}, reply: rendered }
  ui_get_current_function: { route: /function, arguments: {}, reply: rendered }
  comments_set:
    route: /memory/{address}/comments/{type}:post
    arguments: { address: address, comment: comment, comment_type: type }
    examples: [{ address: "0x410070", comment: mark14q }, { address: "0x410070", comment: mark14q, comment_type: pre }]
    reply: summarised
  comments_get:
    route: /memory/{address}/comments/{type}:get
    arguments: { address: address, comment_type: type }
    examples: [{ address: "0x410070" }, { address: "0x410070", comment_type: pre }]
    reply: rendered
  functions_set_comment:
    route: /functions/{address}:patch
    arguments: { address: address, comment: comment }
    examples: [{ address: "0x410070", comment: mark14q }]
    reply: summarised
  project_info: { route: /project, arguments: {}, reply: rendered }
  project_list_files:
    route: /project/files
    arguments: { folder: folder, recursive: recursive, offset: offset, limit: limit }
    reply: rendered
  project_open_file: { route: /project/open, arguments: { path: path }, reply: summarised }
  projects_list: { route: /projects, arguments: {}, reply: rendered }
  projects_get: { route: "/projects/{name}", arguments: { name: name }, reply: rendered }
  programs_list:
    route: /programs
    arguments: { project: project, offset: offset, limit: limit }
    reply: rendered
  programs_get:
    route: /programs/current
    arguments: {}
    reply: rendered
    or: [{ examples: [{ program_id: "sample:/other.elf" }] }] # The plugin has no route for another program.
  programs_delete: { examples: [{}] } # The plugin has no route for this.
  programs_save: { route: /program/save, arguments: { all: all }, reply: rendered }
  scripts_list: { route: /scripts, arguments: {}, reply: rendered }
  scripts_run:
    route: /scripts/run
    arguments: { name: name, source: source, args: args }
    examples: [{ name: mark7q }, { name: mark7q, source: mark14q, args: [mark22q] }]
    reply: rendered
  analysis_status: { route: /analysis/status, arguments: {}, reply: rendered }
  classes_list:
    route: /classes
    arguments: { offset: offset, limit: limit }
    reply: rendered
  symbols_list:
    route: /symbols
    arguments: { offset: offset, limit: limit }
    reply: rendered
  symbols_imports:
    route: /symbols/imports
    arguments: { offset: offset, limit: limit }
    reply: rendered
  symbols_exports:
    route: /symbols/exports
    arguments: { offset: offset, limit: limit }
    reply: rendered
  segments_list:
    route: /segments
    arguments: { offset: offset, limit: limit, name: name }
    reply: rendered
  namespaces_list:
    route: /namespaces
    arguments: { offset: offset, limit: limit }
    reply: rendered
  variables_list:
    route: /variables
    arguments: { offset: offset, limit: limit, search: search, global_only: global_only, source: source }
    reply: rendered
  datatypes_list:
    route: /datatypes
    arguments: { offset: offset, limit: limit, category: category, kind: kind }
    reply: rendered
  datatypes_search:
    route: /datatypes
    arguments: { name: name, offset: offset, limit: limit }
    examples: [{ name: mark7q }, { offset: 18, limit: 25, name: mark7q }]
    reply: rendered
  datatypes_create_struct:
    route: /datatypes/struct
    arguments: { name: name, category: category, fields: fields }
    examples: [{ name: mark7q }, { category: mark14q, fields: [{ name: mark22q, type: int }], name: mark7q }]
    reply: summarised
  datatypes_create_enum:
    route: /datatypes/enum
    arguments: { name: name, size: size, category: category, values: values }
    examples: [{ name: mark7q }, { size: 18, category: mark21q, values: { RED: 29 }, name: mark7q }]
    reply: summarised
  datatypes_create_union:
    route: /datatypes/union
    arguments: { name: name, category: category, fields: fields }
    examples: [{ name: mark7q }, { category: mark14q, fields: [{ name: mark22q, type: int }], name: mark7q }]
    reply: summarised
  instances_list: { examples: [{}] }
  instances_discover: { examples: [{}] }
  instances_register: { examples: [{ port: 8192 }] }
  instances_unregister: { examples: [{ port: 8192 }] }
  instances_use: { examples: [{ port: 8192 }] }
  instances_current: { examples: [{}] }
