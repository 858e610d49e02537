# yaml-language-server: $schema=../../schemas/target.json
# The bridge of LaurieWired/GhidraMCP. It looks for the plugin on port 8080 unless it is told another address.
format: 1
name: lauriewired
backend: http
contract: openapi.yaml
suites: [catalog, routing, arguments, faults, explore, http]
suiteFolders: [own-suites]
listenOn: [8080]
transports:
  stdio: {}
  sse:
    flags: [--transport, sse, --mcp-host, "${host}", --mcp-port, "${port}"]
    path: /sse
signature: [list_methods, list_data_items, search_functions_by_name, set_decompiler_comment]
connect: [{ call: list_methods }]
roles:
  decompile: /decompile_function
  comment: /set_decompiler_comment
  search: /strings
tools:
  list_methods: { route: /methods, arguments: { offset: offset, limit: limit } }
  list_classes: { route: /classes, arguments: { offset: offset, limit: limit } }
  decompile_function: { route: /decompile, arguments: { name: body } }
  rename_function:
    route: /renameFunction
    arguments: { old_name: oldName, new_name: newName }
    examples: [{ old_name: FUN_00401000, new_name: parse_header }]
  rename_data: { route: /renameData, arguments: { address: address, new_name: newName } }
  list_segments: { route: /segments, arguments: { offset: offset, limit: limit } }
  list_imports: { route: /imports, arguments: { offset: offset, limit: limit } }
  list_exports: { route: /exports, arguments: { offset: offset, limit: limit } }
  list_namespaces: { route: /namespaces, arguments: { offset: offset, limit: limit } }
  list_data_items: { route: /data, arguments: { offset: offset, limit: limit } }
  search_functions_by_name:
    route: /searchFunctions
    arguments: { query: query, offset: offset, limit: limit }
  rename_variable:
    route: /renameVariable
    arguments: { function_name: functionName, old_name: oldName, new_name: newName }
    examples: [{ function_name: parse_header, old_name: local_10, new_name: length }]
  get_function_by_address: { route: /get_function_by_address, arguments: { address: address } }
  get_current_address: { route: /get_current_address, arguments: {} }
  get_current_function: { route: /get_current_function, arguments: {} }
  list_functions: { route: /list_functions, arguments: {} }
  decompile_function_by_address: { route: /decompile_function, arguments: { address: address } }
  disassemble_function: { route: /disassemble_function, arguments: { address: address } }
  set_decompiler_comment:
    route: /set_decompiler_comment
    arguments: { address: address, comment: comment }
  set_disassembly_comment:
    route: /set_disassembly_comment
    arguments: { address: address, comment: comment }
  rename_function_by_address:
    route: /rename_function_by_address
    arguments: { function_address: function_address, new_name: new_name }
  set_function_prototype:
    route: /set_function_prototype
    arguments: { function_address: function_address, prototype: prototype }
  set_local_variable_type:
    route: /set_local_variable_type
    arguments: { function_address: function_address, variable_name: variable_name, new_type: new_type }
  get_xrefs_to:
    route: /xrefs_to
    arguments: { address: address, offset: offset, limit: limit }
  get_xrefs_from:
    route: /xrefs_from
    arguments: { address: address, offset: offset, limit: limit }
  get_function_xrefs:
    route: /function_xrefs
    arguments: { name: name, offset: offset, limit: limit }
  list_strings:
    route: /strings
    arguments: { offset: offset, limit: limit, filter: filter }
