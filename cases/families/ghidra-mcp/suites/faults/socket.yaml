# yaml-language-server: $schema=../../../../schemas/case.json
format: 1
cases:
  - id: faults/write/dropped-on-socket
    title: A write whose socket drops after it was read is not sent again
    covers: [write-resent-after-drop-uds]
    needs: [sockets]
    wants: [auth-token, debug-log]
    shared: true
    watch: 10.3
    backends: { main: { server: socket, only: [] } }
    steps:
      - { call: $write, replies: [{ fault: drop-after-read }], expect: { forwarded: true, result: { error: true } } }
      - { call: $other-read, expect: { forwarded: true, result: { intact: true } } }
