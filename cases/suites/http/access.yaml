# yaml-language-server: $schema=../../schemas/case.json
format: 1
# Each refusal stands beside a request that differs only in the header under test, and is accepted.
defaults:
  transports: [http]
  shared: true
  backends: { main: { server: gui, only: [$read] } }
cases:
  - id: http/loopback/host
    title: On a loopback bind a foreign Host is refused, which stops DNS rebinding
    steps:
      - &accepted { http: { send: initialize }, expect: &ok { http: { accepted: true } } }
      - { http: { send: initialize, headers: { Host: "localhost:${port}" } }, expect: *ok }
      - &foreignHost
        http: { send: initialize, headers: { Host: "other.test:${port}" } }
        expect: &refused { http: { accepted: false } }
      - { http: { send: initialize, headers: { Host: "localhost.other.test:${port}" } }, expect: *refused }
  - id: http/loopback/origin
    title: On a loopback bind a foreign or null Origin is refused
    steps:
      - *accepted
      # A server may refuse every web page, which shuts out only the tools that run in one.
      - { http: { send: initialize, headers: { Origin: "http://localhost:6274" } }, level: should, expect: *ok }
      - &foreignOrigin { http: { send: initialize, headers: { Origin: "http://other.test" } }, expect: *refused }
      - { http: { send: initialize, headers: { Origin: "null" } }, expect: *refused }
      - { http: { send: initialize, headers: { Origin: "http://localhost.other.test:6274" } }, expect: *refused }
  - id: http/loopback/address
    title: A loopback bind cannot be reached from another machine
    steps: [*accepted, { http: { send: initialize, remote: true }, expect: { http: { unreachable: true } } }]
  - id: http/preflight/local
    title: A local page passes preflight and can read the session id
    needs: [cors]
    steps:
      - http:
          method: OPTIONS
          headers: &preflight
            Origin: http://localhost:6274
            Access-Control-Request-Method: POST
            Access-Control-Request-Headers: content-type,mcp-session-id
        expect:
          http:
            accepted: true
            headers: { Access-Control-Allow-Origin: "http://localhost:6274" }
      - &inSession { http: { send: ping, session: required }, expect: *ok }
      - http: { method: OPTIONS, headers: *preflight }
        expect: { http: { headers: { Access-Control-Allow-Headers: mcp-session-id } } }
      - http: { send: initialize, headers: { Origin: "http://localhost:6274" } }
        expect: { http: { accepted: true, headers: { Access-Control-Expose-Headers: mcp-session-id } } }
  - id: http/preflight/agrees
    title: An Origin passes preflight just if its request is then accepted
    needs: [cors]
    steps:
      - http: { method: OPTIONS, headers: { <<: *preflight, Origin: "http://other.test" } }
      - { <<: *foreignOrigin, expect: &agrees { http: { agreesWithPreflight: true } } }
      - http: { method: OPTIONS, headers: { <<: *preflight, Origin: "https://localhost:6274" } }
      - { http: { send: initialize, headers: { Origin: "https://localhost:6274" } }, expect: *agrees }
      - http: { method: OPTIONS, headers: { <<: *preflight, Origin: "http://localhost" } }
      - { http: { send: initialize, headers: { Origin: "http://localhost" } }, expect: *agrees }
  - id: http/session/required
    title: A request needs a known session; 404 tells a client to start a new one
    steps:
      - *inSession
      - { http: { send: ping }, level: should, expect: { http: { status: [400] } } }
      - {
          http: { send: ping, headers: { Mcp-Session-Id: "0123456789abcdef" } },
          level: should, # MCP demands the 404 only for a session that there has been.
          expect: &gone { http: { status: [404] } },
        }
  - id: http/session/accept
    title: A client that cannot take an event stream is told so
    level: should
    steps:
      - { http: { send: ping, session: true, headers: { Accept: text/html } }, expect: { http: { status: [406] } } }
  - id: http/session/ended
    title: Ending one session ends it, and no other
    steps:
      - { <<: *inSession, client: second }
      - { http: { method: DELETE, session: true, optional: true }, client: second, expect: *ok }
      - { <<: *inSession, client: second, expect: *gone }
      - *inSession
  - id: http/framing/notification
    title: A notification is accepted with no answer
    steps:
      - http: { session: true, json: { jsonrpc: "2.0", method: notifications/cancelled, params: { requestId: none } } }
        expect: { http: { accepted: true } }
  - id: http/framing/not-json
    title: A body that is not JSON is refused, and the session goes on
    steps:
      - { http: { session: true, text: "{" }, level: should, expect: *refused }
      - { http: { send: ping, session: true }, expect: *ok }
  - id: http/handshake/unknown-version
    title: A request in a version of MCP that does not exist is refused
    level: should # No client of a version that the server agreed to sends one.
    steps:
      - { http: { send: ping, session: true }, expect: *ok }
      - { http: { send: ping, session: true, headers: { MCP-Protocol-Version: "1999-01-01" } }, expect: *refused }
  - id: http/handshake/initialized
    title: A new client's initialized notification gets status 202 and no body
    covers: [GhidraMCP#42]
    steps: [{ rpc: ping, client: new }]
  - id: http/handshake/discover
    title: A client that asks server/discover first is served, in MCP 2026-07-28 if that is offered
    opening: discover
    steps: [{ rpc: tools/list, expect: { tools: { rules: [capability] } } }]
  - id: http/handshake/discover-call
    title: Such a client's calls work, whether the plugin answers or fails, and after one that was cancelled
    opening: discover
    steps:
      - { call: $read, background: cancelled, replies: [{ hold: stall }], expect: { forwarded: true } }
      - { until: request, route: $read }
      - cancel: cancelled
      - release: stall
      - { call: $read, replies: [{ status: 404, text: not here }] }
      - { call: $read, expect: { forwarded: true, result: { intact: true } } }
  - id: http/handshake/negotiation
    title: A client that asks for an older or an unknown version of MCP is offered one
    steps:
      - http:
          json:
            jsonrpc: "2.0"
            id: 1
            method: initialize
            params: &hello { protocolVersion: "2025-03-26", capabilities: {}, clientInfo: { name: old, version: "1" } }
        level: should # A server may speak only the newest, and say so in an error.
        expect: *ok
      - http:
          { json: { jsonrpc: "2.0", id: 1, method: initialize, params: { <<: *hello, protocolVersion: "2025-01-01" } } }
        level: should
        expect: *ok
  - id: http/framing/media-types
    title: A charset in the Content-Type, and either order in Accept, are accepted
    steps:
      - {
          http: { send: ping, session: true, headers: { Content-Type: "application/json; charset=utf-8" } },
          expect: *ok,
        }
      - { http: { send: ping, session: true, headers: { Accept: "text/event-stream,application/json" } }, expect: *ok }
  - id: http/stream/dropped
    title: A session outlives its event stream, and the stream can be opened again
    covers: [reverse-engineering-assistant#259]
    steps:
      - { <<: *inSession, client: second }
      - { close: streams, client: second }
      - { rpc: tools/list, client: second }
      - { <<: *inSession, client: second }
      - http: { method: GET, session: true, headers: { Accept: text/event-stream } }
        client: second
        level: should # A server may take a while to notice that the first one has gone.
        expect: { http: { status: [200, 405] } }
      - { <<: *inSession, client: second }
  - id: http/stream/dropped-call
    title: A call whose stream breaks is not sent again, and its session goes on
    steps:
      - { call: $read, client: second, background: lost, replies: [{ hold: lost }], expect: { forwarded: true } }
      - { until: request, route: $read }
      - { close: streams, client: second }
      - release: lost
      - { rpc: tools/list, client: second }
      - { <<: *inSession, client: second }
  - id: http/round-trip
    title: The handshake and a call work on streamable HTTP
    steps: [&works { call: $read, expect: { forwarded: true, result: { intact: true } } }]
  - id: http/sse/round-trip
    title: The handshake and a call work on the old SSE transport
    transports: [sse]
    steps: [*works]
  - id: http/sse/host-and-origin
    title: The event stream refuses a foreign Host or Origin
    transports: [sse]
    steps:
      - { http: { method: GET, headers: { Accept: text/event-stream } }, expect: *ok }
      - { http: { method: GET, headers: { Accept: text/event-stream, Host: "other.test:${port}" } }, expect: *refused }
      - { http: { method: GET, headers: { Accept: text/event-stream, Origin: "http://other.test" } }, expect: *refused }

  - id: http/wildcard/host
    title: On a wildcard bind a foreign Host or Origin is still refused
    covers: [wildcard-bind-no-host-check]
    bind: 0.0.0.0
    steps: &guarded [*accepted, *foreignHost, *foreignOrigin]
  - id: http/wildcard/allowed-host
    title: On a wildcard bind a host that the user allowed is accepted, and no other
    costly: true
    needs: [allowed-hosts]
    bind: 0.0.0.0
    steps:
      - { http: { send: initialize, headers: { Host: "allowed.test:${port}" } }, expect: *ok }
      - *foreignHost
      - { http: { send: initialize, headers: { Host: "not-allowed.test:${port}" } }, expect: *refused }
      - *foreignOrigin
  - id: http/wildcard/token
    title: A server that holds the plugin's token and listens beyond loopback asks its clients for one
    covers: [ghidra-mcp#438]
    needs: [auth-token]
    wants: [debug-log]
    bind: 0.0.0.0
    ready: listening
    steps:
      - { http: { send: initialize, token: none }, expect: *refused }
      - { http: { send: initialize, token: wrong }, expect: *refused }
      # It may ask for another token than the plugin's.
      - { http: { send: initialize, headers: { Authorization: "Bearer ${token}" } }, level: should, expect: *ok }
  - id: http/wildcard/protection-off
    title: On a wildcard bind the user can switch the protection off
    costly: true
    needs: [no-rebind-protection]
    bind: 0.0.0.0
    steps: [{ <<: *foreignHost, expect: *ok }]
  - id: http/wildcard/ipv6
    title: An IPv6 wildcard bind takes the IPv6 loopback, and refuses a foreign Host or Origin
    costly: true
    bind: "::"
    steps: *guarded
  - id: http/loopback/ipv6
    title: An IPv6 loopback bind takes its own address, and refuses a foreign Host or Origin
    costly: true
    bind: "::1"
    steps: *guarded
  - id: http/one-address
    title: A bind to one other address takes that address, and refuses a foreign Host or Origin
    costly: true
    bind: 127.0.0.2
    steps: *guarded
