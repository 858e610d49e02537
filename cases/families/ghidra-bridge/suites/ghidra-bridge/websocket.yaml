# yaml-language-server: $schema=../../../../schemas/case.json
format: 1
defaults: { shared: true, transports: [ws, ws-out], everyTransport: true }
cases:
  - id: ghidra-bridge/ws/ready
    title: The server announces its session
    cites:
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/cfae5501/docs/protocol.md#ready-notification
    steps:
      - { call: session.get, extract: { id: id, program: program_name } }
      - notified: ghidra.ready
        expect: { reply: { params: { session_id: "${id}", program_name: "${program}" } } }

  - id: ghidra-bridge/ws/envelope
    title: A bad message gets its error code, and the socket stays open
    cites:
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/cfae5501/docs/protocol.md#protocol-errors
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/cfae5501/docs/protocol.md#request-envelope
    steps:
      - { send: '{"jsonrpc": "2.0", "id": ', expect: { reply: { error: { code: -32700 } } } }
      - send: [{ jsonrpc: "2.0", id: in-array, method: program.get }]
        expect: &invalid { reply: { error: { code: -32600 } } }
      - { send: { jsonrpc: "1.0", id: old, method: program.get }, expect: *invalid }
      - { send: { jsonrpc: "2.0", id: extra, method: program.get, extra: true }, expect: *invalid }
      - { send: { jsonrpc: "2.0", id: null, method: program.get }, expect: *invalid }
      - { send: { jsonrpc: "2.0", id: text, method: program.get }, expect: { reply: { id: text, result: {} } } }

  - id: ghidra-bridge/ws/method-errors
    title: Each failure of a method is -32000 with the bridge's error, an unknown method too
    cites:
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/cfae5501/docs/protocol.md#protocol-errors
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/d8c043b8/modules/transport/websocket/src/main/java/app/byteland/ghidra/agent/AgentMessageHandler.java
    steps:
      - { rpc: function.get, expect: { reply: { error: { code: -32000, data: { status: 400 } } } } }
      - { rpc: nothing.get, expect: { reply: { error: { code: -32000, data: { status: 404 } } } } }

  - id: ghidra-bridge/ws/dials-with-token
    title: A server that dials out shows its bearer token
    cites: &auth
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/cfae5501/docs/protocol.md#authentication-and-security
    needs: [bearer-token]
    transports: [ws-out]
    steps: [&works { call: program.get, expect: { result: { keys: [name] } } }]
    expect: { dialsWithToken: true }

  - id: ghidra-bridge/ws/one-client
    title: A second client is refused, and the first goes on
    cites: &handshake
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/cfae5501/docs/protocol.md#handshake-errors
    transports: [ws]
    steps:
      - { http: { upgrade: true }, expect: { http: { accepted: false, status: [409] } } }
      - *works

  # While a client is connected every other is refused, so these leave first. Each ends with a client that is let in.
  - id: ghidra-bridge/ws/token
    title: An upgrade with no token or a wrong one is refused
    cites: *handshake
    needs: [bearer-token]
    transports: [ws]
    shared: false
    steps:
      - close: connection
      - { http: { upgrade: true, token: none }, expect: &unauthorized { http: { accepted: false, status: [401] } } }
      - { http: { upgrade: true, token: wrong }, expect: *unauthorized }
      - &letIn { http: { upgrade: true }, expect: { http: { accepted: true } } }

  - id: ghidra-bridge/ws/query-token
    title: An upgrade with a token in its URL is refused
    cites: *auth
    transports: [ws]
    shared: false
    steps:
      - close: connection
      - { http: { upgrade: true, query: token=made-up }, expect: { http: { accepted: false, status: [400] } } }
      - *letIn

  - id: ghidra-bridge/ws/origin
    title: A web page of another origin is refused. Releases before 1.5.0 do not check this, so it is a warning
    cites:
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/5bec75c0/modules/transport/websocket/src/test/java/app/byteland/ghidra/agent/WebSocketOriginValidationTest.java
    level: should
    transports: [ws]
    shared: false
    steps:
      - close: connection
      - { http: { upgrade: true, headers: { origin: "https://page.test" } }, expect: { http: { accepted: false } } }
      - *letIn
