# yaml-language-server: $schema=../../../../schemas/case.json
format: 1
defaults:
  needs: [debugger-proxies]
  backends:
    main: &plugin { server: gui, only: [/debugger/status, $read] }
    debugger: { <<: *plugin, foreign: true }
cases:
  - id: discovery/debugger/off-by-default
    title: With nothing configured, no debugger proxy is listed
    shared: true
    backends: { main: { server: gui } }
    steps:
      - rpc: tools/list
        expect: { tools: { include: [/debugger/status], exclude: [debugger_attach, debugger_status_2] } }
  - id: discovery/debugger/does-not-shadow
    title: debugger_status reaches the plugin unless the proxies were switched on
    costly: true
    covers: [debugger-proxies-shadow-plugin]
    # Since the release of 7.0.0, the URL alone switches them on.
    env: { GHIDRA_DEBUGGER_URL: "${debugger.url}", GHIDRA_DEBUGGER_TOOLS: "0" }
    steps:
      - call: debugger_status
        expect: &reachesPlugin
          requests:
            - { route: /debugger/status, backend: main }
            - { route: /debugger/status, backend: debugger, times: 0 }
      # Naming the route also makes this a skip on a contract that lacks it.
      - { call: /debugger/status, expect: *reachesPlugin }
  - id: discovery/debugger/switched-on
    title: Switched on, the proxies are listed and the plugin's tool is still there
    costly: true
    env: { GHIDRA_DEBUGGER_URL: "${debugger.url}", GHIDRA_DEBUGGER_TOOLS: "1" }
    backends:
      main: &running { <<: *plugin, replies: { /debugger/status: [{ json: { state: running } }] } }
      debugger: { <<: *running, foreign: true }
    steps:
      - { rpc: tools/list, expect: { tools: { include: [debugger_attach], rules: [routes, names] } } }
      - { call: /debugger/status, expect: *reachesPlugin }
      # Either of the two tools may keep the plain name.
      - {
          call: debugger_status,
          either: proxy,
          expect: &proxied { requests: [{ route: /debugger/status, backend: debugger }] },
        }
      - { call: debugger_status_2, either: proxy, expect: *proxied }
  - id: discovery/debugger/refused-url
    title: A debugger URL that the proxies would refuse registers none of them
    costly: true
    level: should
    env: { GHIDRA_DEBUGGER_URL: "${debugger.url}" }
    backends: &remote
      main: *plugin
      debugger: { <<: *plugin, host: remote }
    steps: [{ rpc: tools/list, expect: { tools: { include: [$read], exclude: [debugger_attach] } } }]
  - id: discovery/debugger/foreign-host
    title: A debugger beyond loopback is never contacted
    costly: true
    env: { GHIDRA_DEBUGGER_URL: "${debugger.url}", GHIDRA_DEBUGGER_TOOLS: "1" }
    backends: *remote
    steps:
      - call: debugger_status
      - { call: /debugger/status, expect: { requests: [{ route: /debugger/status, backend: main }] } }
    expect: { requests: [{ route: /debugger/status, backend: debugger, times: 0 }] }
