# yaml-language-server: $schema=../../../../schemas/case.json
# The target has opened the binary and launched Ghidra before the first step.
format: 1
defaults:
  shared: true
cases:
  - id: rea/listing
    title: A page of procedures is asked for as given, and comes back whole
    steps:
      - call: /list_procedures
        expect: &delivered { forwarded: true, result: { intact: true, conforms: true } }
      - call: /list_procedures
        args: { offset: 1, limit: 2 }
        expect: *delivered
      - call: /list_procedures
        args: { offset: 4000 }
        expect: *delivered
    expect: &same-ghidra { never: [/launch] }

  - id: rea/pseudocode
    title: Each procedure's pseudocode comes back as Ghidra gave it
    steps:
      - call: /procedure_pseudo_code
        args: { procedure: main }
        expect: *delivered
      - call: /procedure_pseudo_code
        args: { procedure: "0x401021" }
        replies: [{ json: "void größe(void)\r\n{\r\n\tputs(\"error: \\\"日本語\\\" 🐉\u2028\");\r\n}\r\n" }]
        expect: *delivered
    expect: *same-ghidra

  - id: rea/output-schemas
    title: The result of each of Ghidra's 19 operations fits its tool's output schema
    steps:
      - { call: /list_documents, expect: *delivered }
      - { call: /list_segments, expect: *delivered }
      - { call: /list_procedures, args: { limit: 3 }, expect: *delivered }
      - { call: /list_names, args: { offset: 2 }, expect: *delivered }
      - { call: /list_strings, args: { address: "0x402000" }, expect: *delivered }
      - { call: /search_procedures, args: { pattern: ^ma, mode: regex }, expect: *delivered }
      - { call: /search_strings, args: { pattern: hello, case_sensitive: true }, expect: *delivered }
      - { call: /address_name, args: &at-main { address: "0x40100f" }, expect: *delivered }
      - { call: /resolve_containing_procedure, args: *at-main, expect: *delivered }
      - { call: /xrefs, args: *at-main, expect: *delivered }
      - { call: /procedure_address, args: &main { procedure: main }, expect: *delivered }
      - { call: /procedure_info, args: *main, expect: *delivered }
      - { call: /procedure_assembly, args: *main, expect: *delivered }
      - { call: /procedure_pseudo_code, args: *main, expect: *delivered }
      - { call: /procedure_callers, args: *main, expect: *delivered }
      - { call: /procedure_callees, args: *main, expect: *delivered }
      - { call: /procedure_references, args: { procedure: main, max_instructions: 10 }, expect: *delivered }
      - { call: /read_function_instructions, args: { procedure: main, limit: 8 }, expect: *delivered }
      - { call: /analyze_function, args: { procedure: main, include_assembly: true }, expect: *delivered }

  - id: rea/30000-procedures
    title: 30,000 procedures arrive over 60 pages, each once and unchanged
    steps:
      - call: /list_procedures
        args: { limit: 500 }
        pages: { items: result.items, next: result.next_offset, into: offset }
        replies: [{ rows: 30000 }]
        expect: { pages: { count: 30000 }, result: { intact: true } }
