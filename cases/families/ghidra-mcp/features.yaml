# yaml-language-server: $schema=../../schemas/case.json
# How `init` tells what a server has of this target. A transport or a feature NAME is left out if every has/NAME case
# misses its expectations, or if a lacks/NAME case meets them. The first case shows that the server connects.
# Ask for the least sign of a thing: one that is there and broken has to stay, so that it fails in a run.
format: 1
defaults:
  shared: true
  backends:
    main: &plugin
      server: gui
      only: [/set_comment, /rename_function] # Writes that can be rolled back.
      add:
        - path: /list_things
          method: GET
          effect: read
          category: listing
          params: &program [{ name: program, type: string, source: query, required: false, default: "" }]
        - { path: /make_shape, method: POST, category: datatype, params: *program }
cases:
  - id: has/stdio
    # A server ignores a variable that it does not know, so these probes can share a start.
    <<: &plain { wants: [program-selectors, one-request-at-a-time] }
    steps: &starts [{ rpc: tools/list }]
  - id: has/given-url
    <<: *plain
    steps: *starts
  - id: has/schema-tools
    <<: *plain
    steps:
      - &listed { rpc: tools/list, expect: { tools: { include: [/list_things] } } }
  - id: has/dry-run
    title: no write offers dry_run
    <<: *plain
    steps:
      - {
          rpc: tools/list,
          expect: { reply: { result: { tools: [{ inputSchema: { properties: { dry_run: {} } } }] } } },
        }
  - id: has/instances
    <<: *plain
    steps: [{ rpc: tools/list, expect: { tools: { include: [list_instances, connect_instance] } } }]
  - id: has/tool-groups
    <<: *plain
    steps: [{ rpc: tools/list, expect: { tools: { include: [list_tool_groups, load_tool_group, unload_tool_group] } } }]
  - id: has/tool-search
    <<: *plain
    steps: [{ rpc: tools/list, expect: { tools: { include: [search_tools] } } }]
  - id: has/tool-check
    <<: *plain
    steps: [{ rpc: tools/list, expect: { tools: { include: [check_tools] } } }]
  - id: lacks/program-selectors
    title: with GHIDRA_MCP_REQUIRE_PROGRAM_SELECTORS=1, calls that name no program are still sent
    <<: *plain
    steps:
      - { call: /list_things, expect: { requests: [{ route: /list_things }] } }
      - { call: /make_shape, expect: { requests: [{ route: /make_shape }] } }
  - id: has/cancellation/hangs-up
    title: a cancelled call keeps its connection to the plugin
    <<: *plain
    steps:
      - &stalled { call: /list_things, args: { program: p }, background: stalled, replies: [{ hold: stall }] }
      - &arrived { until: request, route: /list_things, within: 2 }
      - cancel: stalled
      - { until: hangup, route: /list_things, within: 0.5 }
  - id: has/cancellation/queued
    title: a cancelled call is not taken out of a queue
    <<: *plain
    steps:
      - *stalled
      - *arrived
      - { call: /make_shape, args: { program: cancelled }, background: queued }
      - &awake { rpc: ping, within: 2 }
      - cancel: queued
      - *awake
      - release: stall
      - await: stalled
      - { call: /make_shape, args: { program: control } }
    expect: { requests: [{ route: /make_shape, ifAny: true, args: { program: control } }] }
  - id: has/one-request-at-a-time
    title: one call blocks the whole server, so it has no queue
    <<: *plain
    steps: [*stalled, *arrived, *awake, { release: stall }]
  # It is the last on its server, since a missed deadline ends that.
  - id: lacks/one-request-at-a-time
    title: with GHIDRA_MCP_MAX_CONCURRENT_REQUESTS=1, two requests are still sent at once
    <<: *plain
    steps:
      - *stalled
      - *arrived
      - { call: /make_shape, args: { program: p }, background: second }
      - { until: request, route: /make_shape, within: 0.3 }
      - release: stall

  # A server that takes a flag has the feature, unless it takes any flag and this one changes nothing.
  - { id: has/lazy-groups, needs: [lazy-groups], ready: initialized, steps: *starts }
  - { id: has/eager-groups, needs: [eager-groups], ready: initialized, steps: *starts }
  - { id: has/default-groups, needs: [default-groups], ready: initialized, steps: *starts }
  - id: lacks/lazy-groups
    title: it takes any flag, and lists every group with --lazy
    <<: &anyFlag { needs: [default-groups], flags: [--no-such-flag], ready: connected }
    steps: [{ rpc: tools/list, expect: { tools: { include: [/make_shape] } } }]
  - id: lacks/default-groups
    title: it takes any flag, and lists a group that --default-groups does not name
    <<: *anyFlag
    steps: [*listed]

  - id: has/sockets
    title: it does not find a plugin's Unix socket
    <<: &onSocket
      ready: initialized
      env: { GHIDRA_DEBUGGER_TOOLS: "1" }
      backends: { main: { <<: *plugin, server: socket } }
    steps: &finds
      - { call: list_instances, either: found, expect: { result: { contains: [sample] } } }
      - { call: connect_instance, args: { project: sample } }
      - { <<: *listed, either: found }
  - id: has/debugger-proxies
    <<: *onSocket
    steps: [{ rpc: tools/list, expect: { tools: { include: [debugger_attach] } } }]
  - id: has/auth-token
    title: it sends no token from GHIDRA_MCP_AUTH_TOKEN
    ready: initialized
    env: { GHIDRA_MCP_AUTH_TOKEN: plaintokenofaprobe } # A careless server spoils the token of a run, and not this one.
    steps: *finds
  - id: has/port-scan
    title: with no URL, it does not find a plugin on port 8090
    ready: initialized
    env: { GHIDRA_MCP_URL: null }
    # The first is where a URL in the server's own command leads.
    backends: { told: { <<: *plugin, stopped: true }, main: { <<: *plugin, port: 8090 } }
    steps: *finds

  # Any answer will do.
  - id: has/sse
    transports: [sse]
    ready: listening
    steps: &listens [{ http: { method: OPTIONS }, expect: { http: { headers: {} } } }]
  - { id: has/http, transports: [http], ready: listening, steps: *listens }
  - id: has/cors
    title: it answers no preflight request
    transports: [http]
    ready: listening
    steps:
      - http:
          method: OPTIONS
          headers: { Origin: "http://localhost:6274", Access-Control-Request-Method: POST }
        either: answered
        expect: { http: { headers: { Access-Control-Allow-Methods: "" } } }
      - http: { send: initialize, headers: { Origin: "http://localhost:6274" } }
        either: answered
        expect: { http: { headers: { Access-Control-Allow-Origin: "" } } }
  - id: has/allowed-hosts
    title: it refuses the hosts in GHIDRA_MCP_ALLOWED_HOSTS
    needs: [allowed-hosts]
    <<: &wildcard { transports: [http], ready: listening, bind: 0.0.0.0 }
    steps:
      - http: { send: initialize, headers: { Host: "first.test:${port}" } }
        either: accepted
        expect: &ok { http: { accepted: true } }
      - { http: { send: initialize, headers: { Host: "allowed.test:${port}" } }, either: accepted, expect: *ok }
  - id: has/no-rebind-protection
    title: with GHIDRA_MCP_DISABLE_REBIND_PROTECTION=1, it still refuses a foreign Host
    needs: [no-rebind-protection]
    <<: *wildcard
    steps: &anyHost [{ http: { send: initialize, headers: { Host: "other.test:${port}" } }, expect: *ok }]
  - id: lacks/allowed-hosts
    title: on a wildcard bind it accepts any Host, with no list
    <<: *wildcard
    steps: *anyHost
