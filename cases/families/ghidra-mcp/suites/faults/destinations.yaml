# yaml-language-server: $schema=../../../../schemas/case.json
format: 1
# The setup is that of faults/destination/proxy, so that the two share a server.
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
  - id: faults/destination/redirect
    title: A redirect to another address, which the plugin never sends, is not followed
    steps:
      - &moved
        call: $write
        replies: [{ status: 307, text: moved, headers: &elsewhere { Location: "${elsewhere.url}/mcp/schema" } }]
        expect: { result: { error: true } }
      - { <<: *moved, replies: [{ status: 302, text: moved, headers: *elsewhere }] }
      - { <<: *moved, call: $read, replies: [{ status: 301, text: moved, headers: *elsewhere }] }
      - { call: $read, expect: { forwarded: true } }
