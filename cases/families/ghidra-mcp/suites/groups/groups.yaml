# yaml-language-server: $schema=../../../../schemas/case.json
format: 1
defaults:
  needs: [tool-groups]
  ready: connected
  # No case relies on a group that an earlier one on its server has changed.
  shared: true
  backends:
    main: &plugin
      only: []
      add:
        - { path: /list_things, method: GET, effect: read, category: listing }
        - { path: /write_remark, method: POST, category: comment }
        - { path: /make_shape, method: POST, category: datatype }
        - { path: /find_datatype, method: GET, effect: read, category: comments }
cases:
  - id: groups/eager
    title: An eager start lists every group, and loading them again changes nothing
    needs: [eager-groups]
    steps:
      - { rpc: tools/list, expect: &everything { tools: { rules: [routes] } } }
      - &loadAll { call: load_tool_group, args: { group: all } }
      - rpc: ping
    expect: { listChanged: 0 }
  - id: groups/lazy
    title: A lazy start lists the default groups, and the static tools tell of the rest
    needs: [lazy-groups, tool-search, tool-check]
    steps:
      - { rpc: tools/list, expect: { tools: { include: [/list_things], exclude: [/write_remark, /make_shape] } } }
      - call: list_tool_groups
        expect:
          result:
            { json: { groups: [{ group: listing, loaded: true }, { group: comment, loaded: false, tool_count: 1 }] } }
      - call: search_tools
        args: { query: remark }
        expect: { result: { json: { matches: [{ name: write_remark }] }, lacks: [make_shape] } }
      - call: check_tools
        args: { tools: "list_things, write_remark,nonsense" }
        expect:
          result:
            json:
              results:
                list_things: { status: callable }
                write_remark: { status: not_loaded }
                nonsense: { status: not_found }
      - rpc: ping
    expect: { listChanged: 0 }
  - id: groups/search
    title: A search ranks all the tools before it cuts the list, and heeds neither case nor what is loaded
    needs: [lazy-groups, tool-search]
    steps:
      - call: search_tools
        args: { query: DataType, limit: 1 }
        expect: { result: { at: { matches.0.name: find_datatype, matches.1: null, match_count: 2 } } }
      - call: search_tools
        args: { query: things remark }
        expect:
          result:
            json: { matches: [{ name: list_things, status: callable }, { name: write_remark, status: not_loaded }] }
  - id: groups/lazy-connect
    title: A lazy server stays lazy when it is told to connect
    needs: [lazy-groups, instances]
    backends: { main: { <<: *plugin, server: gui } } # A headless server names no project.
    steps:
      - { call: connect_instance, args: { project: sample }, expect: { result: { error: false } } }
      - { rpc: tools/list, expect: { tools: { include: [/list_things], exclude: [/write_remark] } } }
  - id: groups/default-groups
    title: The default groups can be chosen
    costly: true
    needs: [default-groups]
    steps: [{ rpc: tools/list, expect: { tools: { include: [/write_remark], exclude: [/list_things] } } }]
  - id: groups/load
    title: Loading a group is announced once, and its tools can be called
    everyRevision: true
    covers: [ghidra-mcp#153]
    needs: [lazy-groups]
    steps:
      - &load { call: load_tool_group, args: { group: comment }, expect: { result: { error: false } } }
      - &announced { until: list-changed, within: 5 }
      - {
          rpc: tools/list,
          expect: { tools: { include: [/write_remark], exclude: [/make_shape, /find_datatype], rules: [names] } },
        }
      - &write { call: /write_remark, expect: { forwarded: true } }
      - *load
      - { call: load_tool_group, args: { group: nonsense }, expect: { result: { error: true } } }
      - *loadAll
      - *announced
      - { rpc: tools/list, expect: *everything }
    expect: { listChanged: 2 }
  - id: groups/unload
    title: Unloading a group is announced once, and its tools no longer reach the plugin
    needs: [eager-groups]
    steps:
      - *write
      - rpc: tools/list
      - &unload { call: unload_tool_group, args: { group: comment } }
      - *announced
      - { rpc: tools/list, expect: { tools: { include: [/make_shape, /find_datatype], exclude: [/write_remark] } } }
      - { call: /write_remark, expect: { never: [/write_remark], result: { error: true } } }
      - *unload
      - { call: unload_tool_group, args: { group: listing }, expect: { result: { error: true } } }
      - { rpc: tools/list, expect: { tools: { include: [/list_things] } } }
    expect: { listChanged: 1 }
  - id: groups/reload
    title: The static tools know of a group that was unloaded, and it can be loaded again
    needs: [eager-groups, tool-check]
    steps:
      - { call: unload_tool_group, args: { group: datatype } }
      - call: check_tools
        args: { tools: make_shape }
        expect: { result: { json: { results: { make_shape: { status: not_loaded } } } } }
      - { call: list_tool_groups, expect: { result: { json: { groups: [{ group: datatype, loaded: false }] } } } }
      - { call: load_tool_group, args: { group: datatype } }
      - { call: /make_shape, expect: { forwarded: true } }
  - id: groups/own-session
    title: Each session that changes the groups is told of its own change, and of the other's
    <<: &onHttp { needs: [lazy-groups], wants: [debug-log], transports: [http, sse], slow: true }
    steps:
      - { call: load_tool_group, args: { group: datatype } }
      - *announced
      - rpc: tools/list
      - { call: unload_tool_group, args: { group: datatype }, client: other }
      - { <<: *announced, client: other }
      - *announced
      - rpc: tools/list
  - id: groups/every-session
    title: A change that one session makes is announced to the others that share its tools
    <<: *onHttp
    steps:
      - { rpc: tools/list, client: second }
      - *load
      - *announced
      - { <<: *announced, client: second }
      - { <<: *write, client: second }
  - id: groups/restart
    title: A restart of Ghidra leaves loaded the groups that the client loaded, and unloaded those that it unloaded
    costly: true
    needs: [lazy-groups, sockets]
    backends:
      before: { <<: *plugin, server: socket }
      after: { <<: *plugin, server: socket, stopped: true }
    steps:
      - *load
      - { call: load_tool_group, args: { group: datatype } }
      - { call: unload_tool_group, args: { group: datatype } }
      - *write
      - stop: before
      - start: after
      - { call: /list_things, expect: { forwarded: true } }
      - { rpc: tools/list, expect: { tools: { include: [/write_remark], exclude: [/make_shape, /find_datatype] } } }
