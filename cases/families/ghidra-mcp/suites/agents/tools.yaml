# yaml-language-server: $schema=../../../../schemas/case.json
format: 1
cases:
  - id: agents/dotted-names
    title: Names with dots and dashes, which an agent may fold into one, each reach their own tool
    covers: [gemini-cli#4536]
    needs: [schema-tools]
    # The reference bridge would replace the dots, and then no agent would see one.
    agent:
      disguise:
        renames: { /ghidra.program: ghidra.program, /mark.item: mark.item }
    backends:
      main:
        only: [/get_metadata]
        add:
          - { path: /ghidra.program, method: POST }
          - { path: /mark.item, method: POST }
          - { path: /mark_item, method: POST }
          - { path: /mark-item, method: POST }
    steps:
      - script:
          - call: /get_metadata
          - call: /ghidra.program
          - call: /mark.item
          - call: /mark_item
          - call: /mark-item
    expect:
      order: [/ghidra.program, /mark.item, /mark_item, /mark-item]

  - id: agents/long-names
    title: Names of 64 characters, which differ only in the middle or at the end, survive the agent's prefix
    covers: [ghidra-mcp#155]
    needs: [schema-tools]
    backends:
      main:
        only: [/get_metadata]
        add:
          - { path: /mark_every_function_in_a_block_that_calls_an_imported_symbol_one, method: POST }
          - { path: /mark_every_function_in_a_block_that_calls_an_imported_symbol_two, method: POST }
          - { path: /mark_every_function_in_a_group_that_calls_an_imported_symbol_one, method: POST }
    steps:
      - script:
          - call: /get_metadata
          - call: /mark_every_function_in_a_block_that_calls_an_imported_symbol_one
          - call: /mark_every_function_in_a_block_that_calls_an_imported_symbol_two
          - call: /mark_every_function_in_a_group_that_calls_an_imported_symbol_one
    expect:
      order:
        - /mark_every_function_in_a_block_that_calls_an_imported_symbol_one
        - /mark_every_function_in_a_block_that_calls_an_imported_symbol_two
        - /mark_every_function_in_a_group_that_calls_an_imported_symbol_one

  - id: agents/late-tool
    title: A tool that is loaded in mid-run can be called
    covers: [ghidra-mcp#153, codex#33266]
    needs: [tool-groups, lazy-groups]
    ready: connected
    backends:
      main:
        only: [/get_metadata, $other-read, /set_comment]
    steps:
      - script:
          - call: load_tool_group
            args: { group: comment }
          # An agent lists again in the background, and may offer the new tools a turn late.
          - pause: 2000
          - call: /get_metadata
          - call: $other-read
          - call: /set_comment
            args: { address: "0x40114a", comment: late }
    expect:
      requests:
        - { route: /set_comment, body: { comment: late } }

  - id: agents/tool-cap
    title: The tools that the server starts with, and the agent's own, fit the cap of the API's maker
    covers: [copilot-intellij-feedback#1842, ghidra-mcp#440]
    level: should
    ready: connected
    agent: { enforceCaps: true }
    steps:
      - script:
          - call: /get_metadata
    expect:
      requests:
        - route: /get_metadata
