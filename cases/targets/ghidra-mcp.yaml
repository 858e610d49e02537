# yaml-language-server: $schema=../schemas/target.json
# A bridge to the ghidra-mcp plugin that takes the flags and variables of bethington/ghidra-mcp.
format: 1
name: ghidra-mcp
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
load:
  - call: load_tool_group
    args: { group: all }
bootstrap: [list_instances, list_tool_groups, load_tool_group, unload_tool_group, check_tools, search_tools]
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
  schema-tools: {} # Builds its tools from /mcp/schema.
  dry-run: {} # Offers dry_run on writes.
  instances: {} # Has list_instances and connect_instance.
  sockets: {} # Finds the plugin's Unix sockets.
  port-scan: {} # Looks on ports 8089 to 8104 when it has no URL.
  cancellation: {} # Honours notifications/cancelled.
  tool-groups: {} # Has the tools that list, load, unload, search and check groups.
  lazy-groups: { flags: [--lazy] }
  eager-groups: { flags: [--no-lazy] }
  default-groups: { flags: [--lazy, --default-groups, comment] }
  auth-token: { env: { GHIDRA_MCP_AUTH_TOKEN: "${token}" } }
  program-selectors: { env: { GHIDRA_MCP_REQUIRE_PROGRAM_SELECTORS: "1" } }
  one-request-at-a-time: { env: { GHIDRA_MCP_MAX_CONCURRENT_REQUESTS: "1" } }
  debugger-proxies: {} # Reads GHIDRA_DEBUGGER_URL and GHIDRA_DEBUGGER_TOOLS.
  cors: {} # Answers preflight requests.
  allowed-hosts: { env: { GHIDRA_MCP_ALLOWED_HOSTS: allowed.test } }
  no-rebind-protection: { env: { GHIDRA_MCP_DISABLE_REBIND_PROTECTION: "1" } }
