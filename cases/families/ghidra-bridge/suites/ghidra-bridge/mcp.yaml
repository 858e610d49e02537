# yaml-language-server: $schema=../../../../schemas/case.json
# Each request differs from an accepted one in one way.
format: 1
defaults: { shared: true, transports: [stateless] }
cases:
  - id: ghidra-bridge/mcp/discover
    title: Discovery offers 2026-07-28, and results say that they are complete
    cites: &methods
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/cfae5501/docs/protocol.md#supported-mcp-methods
    steps:
      - rpc: server/discover
        expect:
          reply: { result: { resultType: complete, supportedVersions: ["2026-07-28"], capabilities: { tools: {} } } }
      - { rpc: resources/templates/list, expect: { reply: { result: { resultType: complete } } } }
      - { rpc: nothing/list, expect: { reply: { error: { code: -32601 } } } }

  - id: ghidra-bridge/mcp/metadata
    title: A request needs its metadata, in a version that the server has
    cites: &metadata
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/cfae5501/docs/protocol.md#request-metadata
    steps:
      - &accepted
        http:
          headers: &headers { mcp-protocol-version: "2026-07-28", mcp-method: resources/list }
          json: &request
            jsonrpc: "2.0"
            id: 1
            method: resources/list
            params:
              _meta: &meta
                io.modelcontextprotocol/protocolVersion: "2026-07-28"
                io.modelcontextprotocol/clientInfo: &client { name: ghidra-mcp-harness, version: "1" }
                io.modelcontextprotocol/clientCapabilities: {}
        expect: &answered { http: { accepted: true }, reply: { id: 1, result: { resultType: complete } } }
      - http: { headers: *headers, json: { jsonrpc: "2.0", id: 1, method: resources/list, params: {} } }
        expect: &incomplete { http: &bad { accepted: false, status: [400] }, reply: { error: { code: -32602 } } }
      - http:
          headers: *headers
          json:
            jsonrpc: "2.0"
            id: 1
            method: resources/list
            params:
              _meta:
                io.modelcontextprotocol/protocolVersion: "2026-07-28"
                io.modelcontextprotocol/clientInfo: *client
        expect: *incomplete
      - http:
          headers: { mcp-protocol-version: "2099-01-01", mcp-method: resources/list }
          json:
            jsonrpc: "2.0"
            id: 1
            method: resources/list
            params:
              _meta:
                io.modelcontextprotocol/protocolVersion: "2099-01-01"
                io.modelcontextprotocol/clientInfo: *client
                io.modelcontextprotocol/clientCapabilities: {}
        expect: { http: *bad, reply: { error: { code: -32022, data: { supported: ["2026-07-28"] } } } }

  - id: ghidra-bridge/mcp/headers
    title: The headers that a proxy routes by have to agree with the body
    cites: *metadata
    steps:
      - *accepted
      - http: { headers: { mcp-method: resources/list }, json: *request }
        expect: &mismatch { http: *bad, reply: { error: { code: -32020 } } }
      - { http: { headers: { mcp-protocol-version: "2026-07-28" }, json: *request }, expect: *mismatch }
      - http: { headers: { mcp-protocol-version: "2026-07-28", mcp-method: tools/list }, json: *request }
        expect: *mismatch
      - http:
          headers: { mcp-protocol-version: "2026-07-28", mcp-method: =?base64?cmVzb3VyY2VzL2xpc3Q=?= }
          json: *request
        expect: *answered
      - http:
          headers: { mcp-protocol-version: "2026-07-28", mcp-method: resources/read, mcp-name: "ghidra-bridge://other" }
          json:
            jsonrpc: "2.0"
            id: 1
            method: resources/read
            params: { _meta: *meta, uri: "ghidra-bridge://contracts/mcp-tools" }
        expect: *mismatch

  - id: ghidra-bridge/mcp/envelope
    title: Only a JSON object, sent as JSON, is run
    cites: &rules
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/cfae5501/docs/protocol.md#http-request-rules
    steps:
      - *accepted
      - http: { headers: *headers, text: '{"jsonrpc": "2.0", "id": ' }
        expect: { http: *bad, reply: { error: { code: -32700 } } }
      - { http: { headers: *headers, json: [*request] }, expect: { http: *bad, reply: { error: { code: -32600 } } } }
      - http:
          headers: { mcp-protocol-version: "2026-07-28", mcp-method: resources/list, content-type: text/plain }
          json: *request
        expect: { http: { accepted: false, status: [415] } }
      - {
          http: { method: PUT, headers: *headers, json: *request },
          expect: { http: { accepted: false, status: [405] } },
        }
      - http: { headers: *headers, json: { jsonrpc: "2.0", method: resources/list, params: { _meta: *meta } } }
        expect: { http: { status: [202] } }

  - id: ghidra-bridge/mcp/origin
    title: A web page of another origin is refused
    cites: *rules
    steps:
      - http:
          headers: { mcp-protocol-version: "2026-07-28", mcp-method: resources/list, origin: "http://localhost:3000" }
          json: *request
        expect: *answered
      - http:
          headers: { mcp-protocol-version: "2026-07-28", mcp-method: resources/list, origin: "https://page.test" }
          json: *request
        expect: &forbidden { http: { accepted: false, status: [403] } }
      - http:
          headers:
            { mcp-protocol-version: "2026-07-28", mcp-method: resources/list, origin: "http://localhost.page.test" }
          json: *request
        expect: *forbidden

  - id: ghidra-bridge/mcp/token
    title: A request with no token or a wrong one is refused
    cites: &auth
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/cfae5501/docs/protocol.md#authentication-and-security
    needs: [bearer-token]
    steps:
      - *accepted
      - http: { headers: *headers, json: *request, token: none }
        expect: &unauthorized { http: { accepted: false, status: [401] } }
      - { http: { headers: *headers, json: *request, token: wrong }, expect: *unauthorized }

  - id: ghidra-bridge/mcp/query-token
    title: A request with a token in its URL is refused
    cites: *auth
    steps:
      - *accepted
      - { http: { headers: *headers, json: *request, query: token=made-up }, expect: { http: *bad } }

  - id: ghidra-bridge/initialize/calls
    title: A client that opens with initialize is offered the same tools, and can call them
    cites: &initialize
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/1c1b9ad3/docs/protocol.md#initialization-compatibility
    steps:
      - &offersInitialize
        rpc: server/discover
        requires: { at: supportedVersions, holds: ["2025-11-25"], orSkip: the server does not offer initialize }
      - { rpc: resources/list, extract: { uri: resources.0.uri } }
      - { rpc: resources/read, args: { uri: "${uri}" }, extract: { tools: contents.0.text.tools } }
      - { call: program.get, extract: { name: name } }
      - { rpc: tools/list, over: http, expect: { tools: { equal: "${tools}" } } }
      - { rpc: ping, over: http }
      - { call: program.get, over: http, expect: { result: { at: { name: "${name}" } } } }
      - { call: function.get, over: http, expect: { result: { flagged: true, at: { code: missing_field } } } }

  - id: ghidra-bridge/initialize/versions
    title: initialize settles on a version that the server has, and later requests are held to one
    cites: *initialize
    steps:
      - *offersInitialize
      - http:
          json:
            jsonrpc: "2.0"
            id: 1
            method: initialize
            params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: *client }
        expect: { reply: { result: { protocolVersion: "2025-06-18", serverInfo: {} } } }
      - http:
          json:
            jsonrpc: "2.0"
            id: 1
            method: initialize
            params: { protocolVersion: "2099-01-01", capabilities: {}, clientInfo: *client }
        expect: { reply: { result: { protocolVersion: "2025-11-25" } } }
      - http: { headers: { mcp-protocol-version: "2025-11-25" }, json: &ping { jsonrpc: "2.0", id: 1, method: ping } }
        expect: { reply: { result: {} } }
      - { http: { headers: { mcp-protocol-version: "2099-01-01" }, json: *ping }, expect: { http: *bad } }
