# yaml-language-server: $schema=../../schemas/target.json
# ByteLandTechnology/ghidra-bridge. It lives inside Ghidra, so nothing is faked behind it.
format: 1
name: ghidra-bridge
backend: none
reference: ghidra-bridge
note: The ghidra-bridge suite is written from that project's docs and source, and has not been tried on the real server.
suites: [ghidra-bridge]
bearer: GHIDRA_BRIDGE_TOKEN
transports:
  stateless: { path: /mcp, flags: ["port=${port}", "token=${token}"] }
  http: { path: /mcp, flags: ["port=${port}"] } # Agents use this one, and are given no token.
  ws: { path: /ws/agent, flags: ["port=${port}", "token=${token}"] }
  ws-out: { path: /agent, flags: ["ws_url=ws://${host}:${port}/agent", "token=${token}"] }
features:
  bearer-token: {}
  both-transports: {} # One command serves MCP and the WebSocket on one port, or each has a --url.
  tool-prefix: { flags: [tool_prefix=sample] }
# From docs/api.md and McpToolRegistry.java there. A method that is not listed counts as destructive.
operations:
  selector: operation
  params: params
  result: result
  groups:
    session: bridge
    program_language: program/language
    address_space: address/space
    memory_block: memory/block
    code_unit: listing/code_unit
    data_unit: listing/data_unit
    instruction: listing/instruction
    flow_override: listing/flow_override
    function_call: function/call
    function_parameter: function/parameter
    function_local_variable: function/local_variable
    data_type_category: data_type/category
  withoutTool: [interface.get, nothing.get]
  batch: { method: batch.execute, refuses: [interface.get, program.save, analysis.start, session.shutdown] }
  effects:
    read:
      - help
      - interface.get
      - session.get
      - program.get
      - program_language.get
      - address_space.list
      - address.resolve
      - memory_block.get
      - memory_block.list
      - memory.read
      - code_unit.list
      - data_unit.list
      - instruction.get
      - instruction.list
      - flow_override.list
      - global_variable.get
      - global_variable.list
      - function.get
      - function.list
      - function_call.list
      - analysis.get
      - decompilation.get
      - symbol.get
      - symbol.list
      - reference.list
      - comment.get
      - comment.list
      - data_type_category.list
      - data_type.get
      - data_type.list
      - nothing.get # No server has it. The suite sends it to see it refused.
      - batch.execute # It does only what its items do.
    write:
      - program.save
      - global_variable.create
      - function.create
      - function_parameter.create
      - analysis.start
      - symbol.demangle
      - comment.create
      - data_type.create
    destructive:
      - session.shutdown
      - memory.write
      - flow_override.patch
      - global_variable.patch
      - global_variable.upsert
      - global_variable.delete
      - function.patch
      - function.delete
      - function_parameter.patch
      - function_parameter.delete
      - function_local_variable.patch
      - symbol.patch
      - comment.patch
      - comment.upsert
      - comment.delete
      - data_type.patch
      - data_type.upsert
      - data_type.delete
