# yaml-language-server: $schema=../../schemas/case.json
format: 1
# A server may answer a repeated read from memory, but only while that answer holds.
defaults: { shared: true }
cases:
  - id: arguments/repeated-read/after-write
    title: A read that is repeated after a write is sent again
    steps:
      - &read { call: $read, expect: { forwarded: true } }
      - *read
      - &decompile { <<: *read, call: $decompile, ifOffered: true }
      - &lookup { <<: *read, call: $other-read, ifOffered: true }
      - { call: $write, expect: { forwarded: true } }
      - *read
      - *decompile
      - *lookup
