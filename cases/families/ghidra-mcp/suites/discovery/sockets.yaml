# yaml-language-server: $schema=../../../../schemas/case.json
format: 1
defaults:
  needs: [sockets, instances]
cases:
  - id: discovery/socket/runtime-folder
    title: A socket under XDG_RUNTIME_DIR is used, listed as connected, and given the token
    covers: [ghidra-mcp#97]
    needs: [auth-token]
    <<: &withFaults { backends: { main: { server: socket, only: [] } }, wants: [auth-token, debug-log], shared: true }
    steps:
      - { call: $write, expect: { forwarded: true } }
      - { call: list_instances, expect: { result: { json: { instances: [{ project: sample, connected: true }] } } } }
  - id: discovery/socket/several
    title: With several instances the server picks none until it is told which
    covers: [multi-socket-falls-to-tcp]
    # It has to be the first on this server.
    <<: &several
      ready: initialized
      shared: true
      backends:
        wanted: &socket { server: socket, only: &routes [$read, /rename_function] }
        other: { <<: *socket, project: sample-backup }
        third: { server: gui, project: third, only: *routes }
        first: { <<: *socket, project: game-1.0 }
        second: { <<: *socket, project: game-1.1 }
        tmpdir: { <<: *socket, folder: tmpdir, project: in-tmpdir }
        temp: { <<: *socket, folder: temp, project: in-temp }
        tmp: { <<: *socket, folder: tmp, project: in-slash-tmp }
    steps:
      - { rpc: tools/list, expect: { tools: { exclude: [/rename_function] } } }
      - call: list_instances
        expect: { result: { json: { instances: [{ project: sample }, { project: sample-backup }] } } }
      - &connect {
          call: connect_instance,
          args: { project: sample },
          expect: { result: { json: { connected: true } } },
        }
      - &write { call: /rename_function, args: { old_name: a, new_name: b }, expect: { forwarded: true } }
    expect:
      requests:
        - { route: /mcp/schema, backend: third, times: 0 }
        - { route: /mcp/schema, backend: other, times: 0 }
        - { route: /rename_function, backend: wanted }
  - id: discovery/socket/other-folders
    title: Sockets are found under TMPDIR, TEMP and /tmp
    <<: *several
    steps:
      - call: list_instances
        expect:
          { result: { json: { instances: [{ project: in-tmpdir }, { project: in-temp }, { project: in-slash-tmp }] } } }
  - id: discovery/socket/run-user-folder
    title: A socket under /run/user is found by a server that was not given XDG_RUNTIME_DIR
    <<: &untold
      ready: initialized
      env: { XDG_RUNTIME_DIR: null, GHIDRA_MCP_URL: null }
      shared: true
      backends:
        wanted: { <<: *socket, folder: run-user }
        other: { server: gui, port: 8089, project: other, only: *routes }
    steps: [{ call: list_instances, expect: { result: { json: { instances: [{ project: sample }] } } } }]
  - id: discovery/socket/closed-programs
    title: list_instances names the open programs only, as a project's whole roster can overflow a result
    level: should
    <<: *withFaults
    steps:
      - { call: $read, expect: { forwarded: true } }
      - call: list_instances
        route: /mcp/instance_info
        replies:
          - json:
              project: sample
              programs:
                - { name: open.elf, path: /open.elf, open: true }
                - { name: closed.elf, path: /closed.elf, open: false }
        expect: { result: { contains: [open.elf], lacks: [closed.elf] } }
  - id: discovery/socket/busy
    title: The socket of a Ghidra that does not answer for a moment is left alone, and works afterwards
    <<: *withFaults
    steps:
      - { call: list_instances, route: /mcp/instance_info, replies: [{ fault: drop-after-read }] }
      - { call: list_instances, route: /mcp/instance_info, replies: [{ status: 503, text: busy }] }
      - { call: $write, expect: { forwarded: true } }
  - id: discovery/socket/switch
    title: An exact project name beats a look-alike, and writes follow a switch
    <<: *several
    steps:
      - { call: connect_instance, args: { project: sample-backup } }
      - { <<: *write, expect: { requests: [{ route: /rename_function, backend: other }] } }
      - *connect
      - <<: *write
        expect: &onlyWanted
          requests:
            - { route: /rename_function, backend: wanted }
            - { route: /rename_function, backend: other, times: 0 }
      - call: list_instances
        expect:
          result:
            json: { instances: [{ project: sample, connected: true }, { project: sample-backup, connected: false }] }
  - id: discovery/socket/nameless
    title: A socket that names no project does not keep a project on TCP from being reached
    costly: true
    ready: initialized
    backends:
      wanted: { server: gui, only: *routes }
      other: { <<: *socket, project: "" }
    steps: [*connect, *write]
    expect: *onlyWanted
  - id: discovery/socket/unknown-project
    title: An unknown project is refused, and the connection stays where it was
    needs: [port-scan]
    <<: *untold
    steps:
      - *connect
      - { call: connect_instance, args: { project: nothing }, expect: { result: { error: true } } }
      - *write
    expect: *onlyWanted
  - id: discovery/socket/ambiguous-project
    title: A part of a name that fits two projects is refused
    level: should
    <<: *several
    steps:
      - { call: connect_instance, args: { project: game }, expect: { result: { error: true } } }
      # A server that finds neither project refuses too.
      - { <<: *connect, args: { project: game-1.1 } }
  - id: discovery/socket/failed-switch
    title: After a switch that failed, writes go where they went before
    <<: *several
    steps:
      - *connect
      - call: connect_instance
        args: { project: game-1.0 }
        route: /mcp/schema
        replies: [{ status: 500, text: broken }]
        expect: { result: { error: true } }
      - *write
    expect:
      requests: [{ route: /rename_function, backend: wanted }, { route: /rename_function, backend: first, times: 0 }]

  # The first two have to be the first on their server.
  - id: discovery/socket/stale
    title: The socket file of a dead process is not taken for an instance
    <<: &restarts
      ready: initialized
      wants: [eager-groups]
      shared: true
      backends:
        before: *socket
        after: { <<: *socket, stopped: true, only: [$read, /rename_function, $other-read] }
        earlier: { <<: *socket, stopped: true, project: old-sample }
        later: { <<: *socket, stopped: true, project: Sample }
        dead: { <<: *socket, stale: true, project: gone }
    steps: [{ rpc: tools/list, expect: { tools: { include: [/rename_function] } } }, *write]
  - id: discovery/reconnect/new-schema-unprompted
    title: A reconnect that changes the tools is announced also to a client that never used a connect or group tool
    <<: *restarts
    slow: true
    steps:
      - stop: before
      - start: after
      - &read { call: $read, expect: { forwarded: true } }
      - &announced { until: list-changed, within: 5 }
      - &newTool { call: $other-read, expect: { forwarded: true } }
  - id: discovery/reconnect/new-schema
    title: A reconnect that changes the tools is announced
    covers: [no-list-changed-after-reconnect]
    <<: *restarts
    steps: [*connect, { rpc: tools/list }, { stop: before }, { start: after }, *read, *announced, *newTool]
  - id: discovery/reconnect/same-project
    title: After Ghidra restarts, a write reaches the same project once, though others have similar names
    <<: *restarts
    steps: [*connect, { stop: before }, { start: earlier }, { start: after }, { start: later }, *write]
    expect: { requests: [{ route: /rename_function, backend: after }] }
  - id: discovery/reconnect/look-alike
    title: After Ghidra stops, a write does not go to a project with a similar name
    slow: true
    backends:
      wanted: *socket
      other: { <<: *socket, project: sample-backup, stopped: true }
    steps:
      - *write
      - stop: wanted
      - start: other
      - { call: /rename_function, args: { old_name: a, new_name: b }, within: 20 }
    expect: *onlyWanted
  # A case of its own, so that a server which is known to fall for a look-alike is still held to this.
  - id: discovery/reconnect/other-project
    title: After Ghidra stops, a write does not go to a project with another name, a shorter one or none
    slow: true
    backends:
      wanted: *socket
      other: { <<: *socket, project: firmware, stopped: true }
      shorter: { <<: *socket, project: sam, stopped: true }
      nameless: { <<: *socket, project: "", stopped: true }
    steps:
      - *write
      - stop: wanted
      - start: other
      - &stray {
          call: /rename_function,
          args: { old_name: a, new_name: b },
          within: 20,
          expect: { never: [/rename_function] },
        }
      - stop: other
      - start: shorter
      - *stray
      - stop: shorter
      - start: nameless
      - *stray
