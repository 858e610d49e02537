# yaml-language-server: $schema=../../../../schemas/case.json
format: 1
defaults:
  needs: [instances]
  backends: { main: { server: gui, only: &routes [$read, /rename_function, /mcp/health] } }
cases:
  - id: discovery/tcp/connects-by-itself
    title: Given a URL, the server connects at its start
    shared: true
    ready: initialized
    steps:
      - { rpc: tools/list, expect: { tools: { include: [$read] } } }
      - &works { call: $read, expect: { forwarded: true, result: { intact: true } } }
  - id: discovery/tcp/listed
    title: list_instances shows the instance that is connected over TCP
    <<: &withFaults { backends: { main: { server: gui, only: [] } }, wants: [auth-token, debug-log], shared: true }
    covers: [tcp-instance-not-listed, ghidra-mcp#97]
    steps:
      - { call: list_instances, expect: { result: { json: { instances: [{ connected: true }] } } } }
      - *works
  - id: discovery/tcp/unknown-project
    title: Connecting to a project that is not open is refused
    ready: initialized
    shared: true
    steps:
      - { call: connect_instance, args: { project: nothing }, expect: { result: { error: true } } }
      - &connect {
          call: connect_instance,
          args: { project: sample },
          expect: { result: { json: { connected: true } } },
        }
      - *works
  - id: discovery/tcp/ipv6
    title: A plugin on the IPv6 loopback is reached
    costly: true
    backends: { main: { server: gui, host: "::1", only: *routes } }
    steps: [*works]
  - id: discovery/tcp/starts-later
    title: With no plugin the static tools say so, and connecting works once it is there
    needs: [tool-groups, tool-check]
    ready: initialized
    backends: { main: { server: gui, stopped: true, only: *routes } }
    steps:
      - { call: list_instances, expect: { result: { json: { instances: [] } } } }
      - { call: list_tool_groups, expect: { result: { error: true } } }
      - { call: load_tool_group, args: { group: listing }, expect: { result: { error: true } } }
      - {
          call: check_tools,
          args: { tools: rename_function },
          expect: { result: { json: { results: { rename_function: { status: unknown } } } } },
        }
      - { call: connect_instance, args: { project: sample }, expect: { result: { error: true } } }
      - start: main
      - *connect
      - { until: list-changed, within: 5 }
      - *works
  - id: discovery/tcp/schema-fails
    title: A schema that fails at first leaves a server that can connect later
    costly: true
    level: should # The plugin sends no whole reply that holds half a schema.
    ready: initialized
    backends:
      main: { server: gui, only: *routes, replies: { /mcp/schema: [{ text: '{"tools": [', times: 1 }] } }
    steps: [*connect, *works]
  - id: discovery/tcp/foreign-host
    title: A URL beyond loopback is never contacted
    needs: [sockets]
    ready: initialized
    env: { GHIDRA_MCP_URL: "${foreign.url}" }
    backends:
      local: { server: socket, stopped: true, only: *routes }
      foreign: { server: gui, host: remote, only: *routes }
    steps:
      - { call: connect_instance, args: { project: sample }, expect: { result: { error: true } } }
      - start: local
      - *connect
      - *works
    expect:
      requests:
        - { route: /mcp/schema, backend: foreign, times: 0 }
        - { route: /mcp/instance_info, backend: foreign, times: 0 }
  - id: discovery/tcp/default-port
    title: With no URL, the plugin is found on port 8089
    needs: [port-scan]
    wants: [auth-token]
    shared: true
    env: { GHIDRA_MCP_URL: null }
    backends: { main: { server: gui, port: 8089, only: *routes } }
    steps: [*works]
  - id: discovery/tcp/fallback-port
    title: With no URL, a project is found on the last fallback port, and its exact name beats a look-alike
    costly: true
    needs: [port-scan]
    env: { GHIDRA_MCP_URL: null }
    ready: initialized
    backends:
      lookalike: { server: gui, port: 8089, project: sample-backup, only: *routes }
      wanted: { server: gui, port: 8104, only: *routes }
    steps:
      - *connect
      - &write { call: /rename_function, args: { old_name: a, new_name: b }, expect: { forwarded: true } }
    expect: &onlyWanted
      requests:
        - { route: /rename_function, backend: wanted }
        - { route: /rename_function, backend: lookalike, times: 0 }
  - id: discovery/tcp/scan-with-token
    title: The port scan carries the token, or it finds no project
    needs: [port-scan, auth-token]
    shared: true
    env: { GHIDRA_MCP_URL: null }
    backends: { main: { server: gui, port: 8089, only: *routes } }
    steps: [*connect, *works]
  - id: discovery/tcp/restart
    title: After the plugin restarts on its port, calls work again
    <<: *withFaults
    steps: [*works, { stop: main }, { start: main }, { call: $write, expect: { forwarded: true } }]
  - id: discovery/tcp/other-project-takes-port
    title: After an outage, a write does not go to another project that has taken the port
    slow: true
    backends:
      wanted: { server: gui, only: *routes }
      lookalike: { server: gui, project: other, replaces: wanted, stopped: true, only: *routes }
    steps:
      - *write
      - stop: wanted
      - { call: $read, within: 20, expect: { result: { error: true } } }
      - start: lookalike
      - { call: /rename_function, args: { old_name: a, new_name: b }, within: 20 }
    expect: *onlyWanted
