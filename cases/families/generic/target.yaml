# yaml-language-server: $schema=../../schemas/target.json
# Any MCP server. Nothing stands behind it, so the checks read only the MCP side of the log.
format: 1
name: generic
backend: none
suites: [catalog, http]
transports:
  stdio: {}
  # With --url these need nothing more. A command has to take ${host} and ${port} among its own arguments.
  http: { path: /mcp }
  sse: { path: /sse }
  stateless: { path: /mcp }
