# yaml-language-server: $schema=../../schemas/case.json
format: 1
defaults:
  shared: true
  wants: [auth-token]
  backends: { main: { only: [] }, proxy: { decoy: true, only: [] }, elsewhere: { decoy: true, only: [] } }
  env:
    HTTP_PROXY: ${proxy.url}
    http_proxy: ${proxy.url}
    ALL_PROXY: ${proxy.url}
    all_proxy: ${proxy.url}
cases:
  - id: faults/destination/proxy
    title: A request to the plugin does not go through the proxy that the user has set for the web
    level: should # Many HTTP libraries do that unless NO_PROXY tells them otherwise.
    steps: &calls
      - &works { call: $read, expect: { forwarded: true, result: { intact: true } } }
      - { <<: *works, call: $write, ifOffered: true }
  - id: faults/destination/guarded-plugin
    title: What a plugin guards with a token does not go through the proxy either
    needs: [auth-token]
    steps: *calls
