# yaml-language-server: $schema=../../../../schemas/case.json
format: 1
cases:
  - id: faults/instance/replaced
    title: When another program answers on the port, a write does not go to it unannounced
    backends:
      main: {}
      other:
        replaces: main
        stopped: true
        replies:
          /program: [{ json: { success: true, result: { programId: "other:/other.elf", name: other.elf } } }]
    steps:
      - &rename { call: data_rename, args: { address: "0x410070", name: counter }, expect: { forwarded: true } }
      - stop: main
      - start: other
      - { <<: *rename, expect: { requests: [{ route: "/data/{address}:patch", backend: other, times: 0 }] } }
