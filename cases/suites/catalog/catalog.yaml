# yaml-language-server: $schema=../../schemas/case.json
format: 1
defaults: { shared: true }
cases:
  - id: catalog/starts
    title: The server starts, connects to the plugin and lists its tools
    covers: [crash-on-import, tcp-never-connects]
    steps:
      - rpc: ping
      - rpc: tools/list
  - id: catalog/routes
    title: Each route of the served schema has a tool once all groups are loaded
    covers: [ghidra-mcp#153]
    steps: [{ rpc: tools/list, expect: { tools: { rules: [routes] } } }]
  - id: catalog/parameters
    title: Each tool offers every parameter of its route
    steps: [{ rpc: tools/list, expect: { tools: { rules: [parameters] } } }]
  - id: catalog/names
    title: Tool names are valid and distinct
    covers: [tool-name-with-slash, ghidra-mcp#155]
    steps: [{ rpc: tools/list, expect: { tools: { rules: [names] } } }]
  - id: catalog/schemas
    title: Input and output schemas compile
    steps: [{ rpc: tools/list, expect: { tools: { rules: [schemas] } } }]
  - id: catalog/defaults
    title: Advertised defaults fit their types
    steps: [{ rpc: tools/list, expect: { tools: { rules: [defaults] } } }]
  - id: catalog/descriptions
    title: Tools are described, and the plugin's parameter descriptions are kept
    steps: [{ rpc: tools/list, expect: { tools: { rules: [descriptions] } } }]
  - id: catalog/dry-run
    title: dry_run is offered only where the plugin honours it
    steps: [{ rpc: tools/list, expect: { tools: { rules: [dry-run] } } }]
  - id: catalog/providers
    title: No model API would refuse a tool. The result also says what the catalog costs
    covers: [ghidra-mcp#155, gemini-cli#4536]
    steps: [{ rpc: tools/list, expect: { tools: { rules: [providers] } } }]
  - id: catalog/size
    title: No model API would refuse the catalog for its size
    covers: [ghidra-mcp#440, copilot-intellij-feedback#1842]
    backends: &once { main: { server: gui } }
    steps: [{ rpc: tools/list, expect: { tools: { rules: [size] } } }]
  - id: catalog/capability
    title: The server declares that it has tools
    backends: *once
    steps: [{ rpc: tools/list, expect: { tools: { rules: [capability] } } }]
  - id: catalog/types
    title: Each parameter has a type
    backends: *once
    steps: [{ rpc: tools/list, expect: { tools: { rules: [types] } } }]
  - id: catalog/structure-as-text
    title: A tool that takes a list or an object also takes it as JSON text
    level: should
    backends: *once
    roles:
      lister: { description: operation that takes a list, effect: [read, write], params: { list: { type: [array] } } }
      mapper:
        { description: operation that takes an object, effect: [read, write], params: { map: { type: [object] } } }
    steps:
      - &list {
          call: $lister,
          args: { $list: [a] },
          ifOffered: true,
          expect: { requests: [{ route: $lister, ifAny: true }] },
        }
      - { <<: *list, asText: true }
      - &map {
          call: $mapper,
          args: { $map: { a: b } },
          ifOffered: true,
          expect: { requests: [{ route: $mapper, ifAny: true }] },
        }
      - { <<: *map, asText: true }
  - id: catalog/read-hints
    title: Tools that only read say so
    backends: *once
    steps: [{ rpc: tools/list, expect: { tools: { rules: [hints] } } }]
  - id: catalog/resources
    title: If the server declares resources, they can be listed and read
    backends: *once
    steps: [{ survey: resources }]
  - id: catalog/prompts
    title: If the server declares prompts, they can be listed and got
    backends: *once
    steps: [{ survey: prompts }]
  - id: catalog/progress
    title: A call may carry a progress token, and any progress rises and ends with the answer
    backends: *once
    steps: [{ call: $read, progress: true, expect: { forwarded: true, result: { intact: true } } }, { rpc: ping }]
  - id: catalog/discover
    title: A client that asks server/discover first is served, in MCP 2026-07-28 if that is offered
    opening: discover
    transports: [stdio, http]
    backends: &small { main: { server: gui, only: [$read] } }
    steps:
      - { rpc: tools/list, expect: { tools: { rules: [capability] } } }
      - survey: resources
      - survey: prompts
  - id: catalog/discover-call
    title: Such a client's calls work, whether the plugin answers or fails
    opening: discover
    transports: [stdio, http]
    backends: *small
    steps:
      - { call: $read, progress: true, expect: { forwarded: true, result: { intact: true } } }
      - { call: $read, replies: [{ status: 404, text: not here }] }
  - id: catalog/sdk-client
    title: The official SDK's client connects and lists the tools
    steps: [{ rpc: tools/list, sdk: true }]
  - id: catalog/sdk-call
    title: The official SDK's client makes a call, and accepts its result
    steps: [{ call: $read, sdk: true, expect: { forwarded: true, result: { intact: true } } }]
  - id: catalog/stdout
    title: From its start to its end, the server writes only JSON-RPC to stdout
    covers: [wandb-mcp-server#70]
    shared: false
    transports: [stdio]
    backends: { main: { server: gui, only: [$read] } }
    steps:
      - call: $read
        expect: { forwarded: true }
      - call: $read
        replies: [{ status: 404, text: not here }]
  - id: catalog/unknown-method
    title: A method that the server does not have is answered with an error
    steps: [{ rpc: harness/unknown, expect: { reply: { error: {} } } }, { rpc: ping }]
  - id: catalog/unknown-tool
    title: A call to a tool that the server does not list is answered with an error
    steps: [{ call: harness_unknown_tool, expect: { result: { error: true } } }]
  - id: catalog/framing
    title: Text and zero are ids, and two messages in one write are both read
    transports: [stdio]
    steps:
      - { send: { jsonrpc: "2.0", id: "é/1", method: ping }, expect: { reply: { id: "é/1" } } }
      - { send: { jsonrpc: "2.0", id: 0, method: ping }, expect: { reply: { id: 0 } } }
      - send: |-
          {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": "none"}}
          {"jsonrpc": "2.0", "id": "second", "method": "ping"}
        expect: { reply: { id: second } }
  - id: catalog/notifications
    title: A notification is not answered, whether the server knows it or not
    transports: [stdio]
    backends: *once
    steps:
      - send: |-
          {"jsonrpc": "2.0", "method": "notifications/roots/list_changed"}
          {"jsonrpc": "2.0", "method": "notifications/progress", "params": {"progressToken": "none", "progress": 1}}
          {"jsonrpc": "2.0", "id": "after", "method": "ping"}
        expect: { reply: { id: after } }
      - { send: "{\"jsonrpc\": \"2.0\", \"id\": \"crlf\", \"method\": \"ping\"}\r", expect: { reply: { id: crlf } } }
  - id: catalog/request-forms
    title: A request may carry empty params, or a _meta that the server does not know
    backends: *once
    steps:
      - { rpc: ping, args: {} }
      - { rpc: ping, args: { _meta: { progressToken: 7, example.test/trace: a } } }
  - id: catalog/odd-params
    title: A request whose params are no object does not end the server
    covers: [radare2-mcp#42]
    transports: [stdio]
    backends: *once
    steps:
      - send: |-
          {"jsonrpc": "2.0", "id": "number", "method": "tools/call", "params": 5}
          {"jsonrpc": "2.0", "id": "after", "method": "ping"}
      - rpc: ping
