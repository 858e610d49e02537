# yaml-language-server: $schema=../../../../schemas/case.json
format: 1
defaults: { shared: true, transports: [stateless] }
cases:
  - id: ghidra-bridge/catalog/both-transports
    title: The tools offer just the methods that the WebSocket describes
    cites:
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/cfae5501/docs/protocol.md#protocol-specification
    needs: [both-transports]
    transports: [ws]
    shared: false
    steps:
      - { call: interface.get, extract: { methods: methods } }
      - { rpc: tools/list, over: stateless, expect: { tools: { methods: "${methods}" } } }

  - id: ghidra-bridge/catalog/effects
    title: No write is described as read-only, so a guard can rely on the description
    cites:
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/9beec7f6/docs/api.md
    transports: [ws]
    steps:
      - call: interface.get
        expect:
          result:
            json:
              methods:
                - { name: function.list, effects: { read_only: true } }
                - { name: comment.get, effects: { read_only: true } }
                - { name: program.save, effects: &writes { read_only: false } }
                - { name: session.shutdown, effects: *writes }
                - { name: comment.create, effects: *writes }
                - { name: function.patch, effects: &destroys { read_only: false, destructive: true } }
                - { name: comment.patch, effects: *destroys }
                - { name: comment.upsert, effects: *destroys }
                - { name: comment.delete, effects: *destroys }
                - { name: batch.execute, effects: *destroys }

  - id: ghidra-bridge/catalog/tools
    title: Tool names are distinct, their schemas compile, and each is described
    cites:
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/cfae5501/docs/protocol.md#supported-mcp-methods
    steps: [{ rpc: tools/list, expect: { tools: { rules: [names, schemas, defaults, descriptions] } } }]

  - id: ghidra-bridge/catalog/contract-resource
    title: The contract resource holds the tools that are listed
    cites:
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/cfae5501/docs/protocol.md#supported-mcp-methods
    steps:
      - { rpc: resources/list, extract: { uri: resources.0.uri } }
      - { rpc: resources/read, args: { uri: "${uri}" }, extract: { tools: contents.0.text.tools } }
      - { rpc: tools/list, expect: { tools: { equal: "${tools}" } } }

  - id: ghidra-bridge/catalog/help
    title: Help names the operations that each tool offers
    cites: &help
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/cfae5501/docs/protocol.md#tool-name-prefix
    steps:
      - { call: help, expect: { result: { keys: [domains] } } }
      - { call: help, args: { domain: bridge }, expect: { result: { operationsOf: bridge } } }
      - { call: help, args: { domain: program }, expect: { result: { operationsOf: program } } }
      - { call: help, args: { domain: address }, expect: { result: { operationsOf: address } } }
      - { call: help, args: { domain: memory }, expect: { result: { operationsOf: memory } } }
      - { call: help, args: { domain: listing }, expect: { result: { operationsOf: listing } } }
      - { call: help, args: { domain: global_variable }, expect: { result: { operationsOf: global_variable } } }
      - { call: help, args: { domain: function }, expect: { result: { operationsOf: function } } }
      - { call: help, args: { domain: analysis }, expect: { result: { operationsOf: analysis } } }
      - { call: help, args: { domain: decompilation }, expect: { result: { operationsOf: decompilation } } }
      - { call: help, args: { domain: symbol }, expect: { result: { operationsOf: symbol } } }
      - { call: help, args: { domain: reference }, expect: { result: { operationsOf: reference } } }
      - { call: help, args: { domain: comment }, expect: { result: { operationsOf: comment } } }
      - { call: help, args: { domain: data_type }, expect: { result: { operationsOf: data_type } } }
      - { call: help, args: { domain: batch }, expect: { result: { operationsOf: batch } } }

  - id: ghidra-bridge/catalog/help-operation
    title: Help describes one operation, and refuses one that has no domain
    cites: *help
    steps:
      - call: help
        args: { domain: comment, operation: delete }
        expect:
          result: { keys: [inputSchema, outputSchema], json: { method: comment.delete, effects: { read_only: false } } }
      - { call: help, args: { operation: delete }, expect: { result: { flagged: true } } }

  - id: ghidra-bridge/prefix/chosen
    title: tool_prefix names every tool, and the default prefix is then refused
    cites: *help
    needs: [tool-prefix]
    steps:
      - { rpc: tools/list, expect: { tools: { prefix: sample } } }
      - { call: program.get, expect: { result: { keys: [name] } } }
      - { call: ghidra_program, args: { operation: get }, expect: { result: { flagged: true } } }
      - { call: ghidra.program, args: { operation: get }, expect: { result: { flagged: true } } }

  - id: ghidra-bridge/prefix/foreign
    title: A call that is meant for another bridge is refused
    cites: *help
    steps:
      - { call: program.get, expect: { result: { keys: [name] } } }
      - { call: another-bridge_program, args: { operation: get }, expect: { result: { flagged: true } } }
      - { call: another-bridge.program, args: { operation: get }, expect: { result: { flagged: true } } }
