# yaml-language-server: $schema=../../schemas/case.json
# Each case runs for each agent and transport, as agents/AGENT/TRANSPORT/NAME. A short schema keeps a run cheap.
format: 1
cases:
  - id: agents/round-trip
    title: The result of a read feeds a write
    covers: [GhidraMCP#42, GhidraMCP#21, wandb-mcp-server#70]
    backends:
      main:
        only: [/get_function_by_address, /rename_function]
        replies:
          /get_function_by_address:
            - json: { name: FUN_7c1e, address: "0040114a" }
    steps:
      - script:
          - call: /get_function_by_address
            args: { address: "0x40114a" }
            keep: { name: 'FUN_\w+' }
          - call: /rename_function
            args: { old_name: "{{name}}", new_name: parse_header }
    expect:
      order: [/get_function_by_address, /rename_function]
      requests:
        - route: /rename_function
          body: { old_name: FUN_7c1e, new_name: parse_header }

  - id: agents/arguments
    title: Empty, zero, false, unicode and nested values arrive as they were given
    covers: [opencode#33341]
    backends:
      main:
        only: [/set_comment, /list_methods, /set_function_no_return, /set_bookmark, /batch_set_comments]
    steps:
      - script:
          - call: /set_comment
            args: { address: "0x40114a", comment: "" }
          - call: /list_methods
            args: { offset: 0, limit: 0 }
          - call: /set_function_no_return
            args: { function_address: "0x40114a", no_return: false }
          - call: /set_bookmark
            args:
              { address: "0x40114a", category: "", comment: &unicode "größe 名前 🐉 \"a\\b\" <&>\n\tend", program: "" }
          - call: /batch_set_comments
            args:
              address: "0x40114a"
              decompiler_comments: &nested
                - { address: "0x40114e", comment: first }
                - { address: "0x401152", comment: '[1, {"a": null}]' }
    expect:
      requests:
        - { route: /set_comment, body: { comment: "" } }
        - { route: /list_methods, query: { limit: 0 } }
        - { route: /set_function_no_return, body: { no_return: false } }
        - { route: /set_bookmark, body: { comment: *unicode } }
        - { route: /batch_set_comments, body: { decompiler_comments: *nested } }

  - id: agents/parallel
    title: Calls of one turn each arrive once, and each result returns to its own call
    covers: [ghidra-mcp#91]
    backends:
      main:
        only: [/get_function_by_address, /get_comment, /list_methods, /set_comment]
        replies:
          /get_function_by_address: [{ json: { name: piece_slow }, delayMs: 300 }]
          /get_comment: [{ json: { comment: piece_medium }, delayMs: 150 }]
          /list_methods: [{ json: { methods: [piece_quick] } }]
    steps:
      - script:
          - parallel:
              - { call: /get_function_by_address, args: { address: "0x40114a" }, keep: { first: 'piece_\w+' } }
              - { call: /get_comment, args: { address: "0x40114a" }, keep: { second: 'piece_\w+' } }
              - { call: /list_methods, keep: { third: 'piece_\w+' } }
          - call: /set_comment
            args: { address: "0x40114a", comment: "{{first}} {{second}} {{third}}" }
    expect:
      requests:
        - { route: /set_comment, body: { comment: piece_slow piece_medium piece_quick } }

  - id: agents/large-result
    title: The model is shown both ends of a listing of 2,000 functions (90 KB)
    backends:
      main:
        only: [/list_functions, /set_comment]
        replies:
          /list_functions: [{ rows: 2000 }]
    steps:
      - script:
          - call: /list_functions
            keep: { head: 'function_0\b', tail: 'function_1999\b' }
          - call: /set_comment
            args: { address: "0x40114a", comment: "{{head}} {{tail}}" }
    expect:
      requests:
        - { route: /set_comment, body: { comment: function_0 function_1999 } }
