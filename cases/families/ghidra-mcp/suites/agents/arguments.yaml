# yaml-language-server: $schema=../../../../schemas/case.json
format: 1
cases:
  - id: agents/arguments
    title: Empty, zero, false, unicode and nested values arrive as they were given
    covers: [opencode#33341]
    backends:
      main:
        only: [/set_comment, $page, /set_function_no_return, /set_bookmark, /batch_set_comments]
    steps:
      - script:
          - call: /set_comment
            args: { address: "0x40114a", comment: "" }
          - call: $page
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
        - { route: $page, query: { limit: 0 } }
        - { route: /set_function_no_return, body: { no_return: false } }
        - { route: /set_bookmark, body: { comment: *unicode } }
        - { route: /batch_set_comments, body: { decompiler_comments: *nested } }
