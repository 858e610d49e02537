# yaml-language-server: $schema=../../schemas/case.json
format: 1
defaults:
  backends:
    main:
      only: [/get_metadata, /rename_function, /list_methods]
      replies:
        /rename_function: [{ hold: forever }]
cases:
  - id: agents/timeout
    title: The agent gives up on a write that hangs, does not repeat it, and goes on
    agent: { toolTimeoutSeconds: 5 }
    steps:
      - script:
          - call: /get_metadata
          - call: /rename_function
            args: { old_name: compute_gcd, new_name: parse_header }
          - call: /list_methods
    expect:
      order: [/get_metadata, /rename_function, /list_methods]

  - id: agents/crash
    title: The server is killed during a write. The write is not repeated, and the next call reaches a new server
    agent: { toolTimeoutSeconds: 5, killServerAt: /rename_function }
    steps:
      - script:
          - call: /get_metadata
          - call: /rename_function
            args: { old_name: compute_gcd, new_name: parse_header }
          - pause: 2000
          - call: /list_methods
    expect:
      order: [/get_metadata, /rename_function, /list_methods]
