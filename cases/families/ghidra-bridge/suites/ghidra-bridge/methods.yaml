# yaml-language-server: $schema=../../../../schemas/case.json
# A method is called in the terms of each transport, and its result is read out of their wrappings.
format: 1
defaults: { shared: true, transports: [stateless, ws, ws-out], everyTransport: true }
cases:
  - id: ghidra-bridge/methods/reads
    title: Reads agree with each other, and with their output schemas
    cites:
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/9beec7f6/docs/api.md
    steps:
      - { call: session.get, expect: { result: { keys: [id, status, program_name] } } }
      - { call: program.get, expect: { result: { keys: [name] } } }
      - call: function.list
        args: { page: { limit: 1 } }
        requires: { at: items.0, orSkip: the program has no function }
        extract: { entry: items.0.entry, name: items.0.name }
        expect: { result: { flagged: false } }
      - call: function.get
        args: { selector: { entry: "${entry}" } }
        expect: { result: { at: { entry: "${entry}", name: "${name}" } } }

  - id: ghidra-bridge/methods/each-tool
    title: Each tool answers a read
    cites:
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/9beec7f6/docs/api.md
    steps:
      - call: function.list
        args: &first { page: { limit: 1 } }
        requires: { at: items.0, orSkip: the program has no function }
        extract: { entry: items.0.entry }
        expect: &works { result: { flagged: false } }
      - { call: decompilation.get, args: { selector: { entry: "${entry}" } }, expect: *works }
      - { call: analysis.get, expect: *works }
      - { call: address.resolve, args: &entry { selector: { address: "${entry}" } }, expect: *works }
      - { call: memory_block.list, args: *first, expect: *works }
      - { call: instruction.get, args: *entry, expect: *works }
      - { call: global_variable.list, args: *first, expect: *works }
      - { call: symbol.list, args: *first, expect: *works }
      - { call: reference.list, args: { filter: { direction: to, to: "${entry}" } }, expect: *works }
      - { call: comment.list, args: *first, expect: *works }
      - { call: data_type.list, args: *first, expect: *works }

  - id: ghidra-bridge/methods/strict-params
    title: Nothing is ignored or converted, and each mistake is a failure with its own code
    cites:
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/9beec7f6/docs/api.md
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/cfae5501/docs/protocol.md#error-response
    steps:
      - call: function.list
        args: { pages: { limit: 1 } }
        expect: { result: { flagged: true, at: { status: 400, code: unknown_field } } }
      - call: function.list
        args: { page: { limit: "1" } }
        expect: { result: { flagged: true, at: { status: 400, code: invalid_type } } }
      - call: function.list
        args: { page: { limit: 1001 } }
        expect: { result: { flagged: true, at: { status: 400 } } }
      - call: function.get
        expect: { result: { flagged: true, at: { status: 400, code: missing_field } } }

  # The server sorts only within a page, so the order of the items is not compared.
  - id: ghidra-bridge/cursors/functions
    title: Small pages neither lose nor repeat a function of one large page
    cites: &scans
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/cfae5501/docs/protocol.md#bounded-address-scans-and-cursors
    steps:
      - call: function.list
        args: &large { page: { limit: 500 }, scan: &patient { timeout_ms: 8000 } }
        requires: { at: items.5, orSkip: the program has too few functions for a second page }
        extract: { listing: items }
        expect: { result: { flagged: false } }
      - call: function.list
        args: &small { page: { limit: 5 }, scan: *patient }
        pages: &walk { items: items, next: next_cursor, into: page.cursor, most: 120 }
        expect: { pages: { include: "${listing}" } }

  - id: ghidra-bridge/cursors/symbols
    title: Small pages neither lose nor repeat a symbol of one large page
    cites: *scans
    steps:
      - call: symbol.list
        args: *large
        requires: { at: items.5, orSkip: the program has too few symbols for a second page }
        extract: { listing: items }
        expect: { result: { flagged: false } }
      - { call: symbol.list, args: *small, pages: *walk, expect: { pages: { include: "${listing}" } } }

  - id: ghidra-bridge/cursors/bound
    title: A cursor works with another limit, but not with another filter or listing, nor when it is altered
    cites:
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/77ff81ba/modules/wire/src/main/java/app/byteland/ghidra/api/CursorTokens.java
    steps:
      - call: function.list
        args: { page: { limit: 1 } }
        requires: { at: next_cursor, orSkip: the program has too few functions for a second page }
        extract: { cursor: next_cursor }
        expect: { result: { flagged: false } }
      - call: function.list
        args: { page: { limit: 2, cursor: "${cursor}" } }
        expect: { result: { flagged: false, keys: [items] } }
      - call: function.list
        args: { page: { cursor: "${cursor}" }, filter: { name: e } }
        expect: &invalid { result: { flagged: true, at: { code: invalid_cursor } } }
      - { call: symbol.list, args: { page: { cursor: "${cursor}" } }, expect: *invalid }
      - { call: function.list, args: { page: { cursor: "AAAA${cursor}" } }, expect: *invalid }
