# yaml-language-server: $schema=../../schemas/target.json
# A bridge to the ghidra-mcp plugin that takes the flags and variables of bethington/ghidra-mcp.
format: 1
name: ghidra-mcp
suites: [catalog, routing, arguments, faults, explore, discovery, groups, http]
env:
  GHIDRA_MCP_URL: ${url}
transports:
  stdio: {}
  http:
    flags: [--transport, streamable-http, --mcp-host, "${host}", --mcp-port, "${port}"]
    path: /mcp
  sse:
    flags: [--transport, sse, --mcp-host, "${host}", --mcp-port, "${port}"]
    path: /sse
connectedBy: [/mcp/schema]
connect:
  - call: connect_instance
    args: { project: sample }
  - call: connect_instance # A headless server names no project.
    args: { project: "${url}" }
  - call: connect_instance # A later bridge refuses any name that /mcp/instance_info does not confirm.
    args: { project: "" }
instances:
  choose: [{ call: connect_instance, args: { project: "${project}" } }]
load:
  - call: load_tool_group
    args: { group: all }
bootstrap: [list_instances, list_tool_groups, load_tool_group, unload_tool_group, check_tools, search_tools]
signature: [list_instances, connect_instance, load_tool_group]
effects:
  list_instances: read
  list_tool_groups: read
  check_tools: read
  search_tools: read
  load_tool_group: read # These two change which tools are listed, and nothing in Ghidra.
  unload_tool_group: read
  connect_instance: session
staticTools: [import_file]
housekeeping:
  - /mcp/schema
  - /mcp/instance_info
  - /mcp/health
  - /health
  - /check_connection
  - /list_open_programs
  - /analysis_status
features:
  given-url: {} # It takes the plugin's address as a URL.
  schema-tools: {} # Builds its tools from /mcp/schema.
  dry-run: {} # Offers dry_run on writes.
  instances: {} # Has list_instances and connect_instance.
  sockets: {} # Finds the plugin's Unix sockets.
  port-scan: {} # Looks on ports 8089 to 8104 when it has no URL.
  cancellation: {} # Honours notifications/cancelled.
  tool-groups: {} # Has the tools that list, load and unload groups.
  tool-search: {} # Has search_tools.
  tool-check: {} # Has check_tools.
  lazy-groups: { flags: [--lazy] }
  eager-groups: { flags: [--no-lazy] }
  default-groups: { flags: [--lazy, --default-groups, "xref, comment"] }
  auth-token: { env: { GHIDRA_MCP_AUTH_TOKEN: "${token}" } }
  debug-log: { env: { GHIDRA_MCP_LOG_LEVEL: DEBUG } }
  many-requests-at-a-time: { env: { GHIDRA_MCP_MAX_CONCURRENT_REQUESTS: "16" } }
  program-selectors: { env: { GHIDRA_MCP_REQUIRE_PROGRAM_SELECTORS: "1" } }
  one-request-at-a-time: { env: { GHIDRA_MCP_MAX_CONCURRENT_REQUESTS: "1" } }
  debugger-proxies: {} # Reads GHIDRA_DEBUGGER_URL and GHIDRA_DEBUGGER_TOOLS.
  cors: {} # Answers preflight requests.
  allowed-hosts: { env: { GHIDRA_MCP_ALLOWED_HOSTS: "first.test, allowed.test" } }
  no-rebind-protection: { env: { GHIDRA_MCP_DISABLE_REBIND_PROTECTION: "1" } }
# Version 7.0.0 has dropped the first route of each list.
roles:
  write: { route: /rename_function, params: { text: old_name } }
  other-write: /set_comment
  get-write: /save_program
  comment: { route: /set_comment, params: { text: comment } }
  toggle: /set_function_no_return
  read: [/list_functions, /find_functions]
  other-read: [/list_methods, /list_globals]
  lookup: [/decompile_function, /disassemble_function]
  search: { route: /list_strings, params: { text: filter } }
  page: [/list_methods, /list_globals]
  filter: [/search_functions_enhanced, /find_functions]
  decompile: [/decompile_function, /get_functions]
  timed-decompile: /decompile_function
  signature: [/get_function_by_address, /get_functions]
  labels: [/get_function_labels, /get_functions]
  import: /import_file
  documenter: /batch_apply_documentation
