# yaml-language-server: $schema=../../../../schemas/case.json
format: 1
cases:
  - id: http/switches-off
    title: A switch that is set to 0 is off, and a variable that is set to nothing is not set
    costly: true
    transports: [http]
    bind: 0.0.0.0
    env:
      GHIDRA_MCP_DISABLE_REBIND_PROTECTION: "0"
      GHIDRA_MCP_REQUIRE_PROGRAM_SELECTORS: "0"
      GHIDRA_DEBUGGER_TOOLS: "0"
      GHIDRA_MCP_ALLOWED_HOSTS: ""
      GHIDRA_MCP_AUTH_TOKEN: ""
    backends: { main: { server: gui, only: [] } }
    steps:
      - { call: $write, expect: { forwarded: true } }
      - { rpc: tools/list, expect: { tools: { exclude: [debugger_attach] } } }
      - { http: { send: initialize }, expect: { http: { accepted: true } } }
      - { http: { send: initialize, headers: { Host: "other.test:${port}" } }, expect: { http: { accepted: false } } }
  - id: http/loopback/allowed-host
    title: On a loopback bind, as behind a proxy, each host that the user allowed is accepted, and no other
    costly: true
    needs: [allowed-hosts]
    transports: [http]
    ready: listening
    backends: { main: { server: gui, only: [$read] } }
    steps:
      - { http: { send: initialize }, expect: &ok { http: { accepted: true } } }
      - { http: { send: initialize, headers: { Host: "first.test:${port}" } }, expect: *ok }
      - { http: { send: initialize, headers: { Host: "allowed.test:${port}" } }, expect: *ok }
      - {
          http: { send: initialize, headers: { Host: "not-allowed.test:${port}" } },
          expect: &no { http: { accepted: false } },
        }
      - { http: { send: initialize, headers: { Origin: "http://other.test" } }, expect: *no }
