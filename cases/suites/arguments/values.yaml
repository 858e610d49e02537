# yaml-language-server: $schema=../../schemas/case.json
format: 1
defaults:
  shared: true
  backends:
    main: &schema
      only:
        - /add_function_tag
        - /batch_apply_documentation
        - /batch_set_comments
        - /create_struct
        - /decompile_function
        - /get_function_by_address
        - /get_function_labels
        - /get_function_tags
        - /get_xrefs_to
        - /list_methods
        - /list_strings
        - /remove_function_tag
        - /mcp/health # Its presence is how a bridge can tell the GUI's TCP server.
        - /rename_function
        - /rename_symbol
        - /rename_variables
        - /search_functions_enhanced
        - /set_comment
        - /set_function_no_return
cases:
  - id: arguments/empty/optional
    title: Optional strings filled with "" act as if they were left out
    covers: [opencode#33341]
    steps:
      - call: /rename_function
        args: { old_name: a, new_name: b, program: "", strict_mode: "" }
        expect: &arrives { forwarded: true, result: { intact: true } }
      - { call: /list_strings, args: { filter: "", program: "" }, expect: *arrives }
  - id: arguments/empty/allowed
    title: An empty string arrives where the schema says allow_empty
    steps:
      - { call: /set_comment, args: { address: "0x401136", comment: "" }, expect: *arrives }
  - id: arguments/empty/clears-plate-comment
    title: An empty plate_comment, which is how one is cleared, arrives
    steps:
      - { call: /batch_set_comments, args: { address: "0x401136", plate_comment: "" }, expect: *arrives }
  - id: arguments/null
    title: Null for an optional argument is left out or refused, and never sent as text
    steps:
      - { call: /rename_function, args: { old_name: a, new_name: b }, expect: *arrives }
      - call: /rename_function
        args: { old_name: a, new_name: b, program: null, strict_mode: null }
        expect: &arrivesOrRefused { forwarded: true, orRefused: true }
      - { call: /list_methods, args: { limit: null }, expect: *arrivesOrRefused }
  - id: arguments/zero
    title: Zero and negative numbers arrive
    steps:
      - { call: /list_methods, args: { offset: 0, limit: 0 }, expect: *arrives }
      - { call: /list_methods, args: { limit: -1 }, expect: *arrives }
      - { call: /search_functions_enhanced, args: { min_xrefs: 0, max_xrefs: 0 }, expect: *arrives }
  - id: arguments/false
    title: False arrives, in the body and in the query
    steps:
      - { call: /set_function_no_return, args: { function_address: "0x401177", no_return: false }, expect: *arrives }
      - { call: /search_functions_enhanced, args: { has_custom_name: false, is_thunk: true }, expect: *arrives }
  - id: arguments/defaults-echoed
    title: A call that repeats the tool's own defaults is accepted
    steps:
      - {
          call: /search_functions_enhanced,
          defaults: true,
          expect: { requests: [{ route: /search_functions_enhanced }] },
        }
      - { call: /list_methods, defaults: true, expect: *arrives }
  - id: arguments/missing-required
    title: A write that lacks a required boolean is refused, since the plugin would take it as false
    steps:
      - { call: /set_function_no_return, args: { function_address: "0x401177", no_return: true }, expect: *arrives }
      - call: /set_function_no_return
        args: { function_address: "0x401177" }
        expect: { never: [/set_function_no_return], result: { error: true } }
  - id: arguments/wrong-type
    title: A value of the wrong type is refused, or sent in a form that the plugin reads rightly
    steps:
      - { call: /list_methods, args: { limit: 5 }, expect: *arrives }
      - { call: /list_methods, args: { limit: "5" }, expect: *arrivesOrRefused }
      - { call: /list_methods, args: { limit: 2.5 }, expect: *arrivesOrRefused }
      - { call: /set_comment, args: { address: "0x401136", comment: 42 }, expect: *arrivesOrRefused }

  - id: arguments/address/hex
    title: Each way to write a plain address names the same one
    steps:
      - { call: /get_xrefs_to, args: { address: "0x401136" }, expect: *arrives }
      - { call: /get_xrefs_to, args: { address: "00401136" }, expect: *arrives }
      - { call: /get_xrefs_to, args: { address: "0X40113A" }, expect: *arrives }
      - { call: /get_xrefs_to, args: { address: ABCD }, expect: *arrives }
      - { call: /get_xrefs_to, args: { address: "0" }, expect: *arrives }
      - { call: /set_comment, args: { address: "0xffffffff81000001", comment: c }, expect: *arrives }
  - id: arguments/address/space
    title: An address keeps its address space
    steps:
      - { call: /get_xrefs_to, args: { address: "ram:00401136" }, expect: *arrives }
      - { call: /set_comment, args: { address: "mem:0x10", comment: c }, expect: *arrives }
  - id: arguments/address/space-case
    title: The name of an address space keeps its case
    steps:
      - { call: /get_xrefs_to, args: { address: "EXTERNAL:00000001" }, expect: *arrives }
  - id: arguments/address/overlay
    title: An overlay address arrives
    covers: [overlay-address-mangled]
    steps:
      - { call: /decompile_function, args: { address: "OVL::10" }, expect: *arrives }
      - { call: /set_comment, args: { address: "OVL::0x10", comment: c }, expect: *arrives }
      - { call: /get_xrefs_to, args: { address: ".shstrtab::00000010" }, expect: *arrives }
  - id: arguments/address/name
    title: A name stays a name where the plugin takes a name or an address
    steps:
      - { call: /decompile_function, args: { address: MyFunc }, expect: *arrives }
      - { call: /get_function_by_address, args: { address: MyFunc }, expect: *arrives }
      - { call: /get_function_labels, args: { name: MyFunc }, expect: *arrives }
      - { call: /get_function_tags, args: { function: MyFunc }, expect: *arrives }
      - { call: /add_function_tag, args: { function: MyFunc, tags: t }, expect: *arrives }
      - { call: /remove_function_tag, args: { function: MyFunc, tags: t }, expect: *arrives }
      - { call: /rename_symbol, args: { target: MyFunc, new_name: Other }, expect: *arrives }

  - id: arguments/structure/array
    title: An array arrives with its order and its nested values
    steps:
      - call: /batch_set_comments
        args:
          address: "0x401136"
          decompiler_comments: [{ address: "0x401140", comment: second }, { address: "0x401138", comment: "" }]
          disassembly_comments: []
        expect: *arrives
  - id: arguments/structure/object
    title: An object arrives with its keys as they are
    steps:
      - call: /rename_variables
        args: { function_address: "0x401136", variable_renames: { local_10: nCount, "pü 1": pBuffer } }
        expect: *arrives
  - id: arguments/structure/json
    title: A parameter of type json arrives whole
    steps:
      - call: /create_struct
        args:
          { name: Point, fields: [{ name: x, type: int, offset: 0 }, { name: "y", type: "char[4]", packed: false }] }
        expect: *arrives
  - id: arguments/structure/declared-as-text
    title: The structures of batch_apply_documentation, which its schema calls strings, can be sent
    steps:
      - call: /batch_apply_documentation
        args: { address: "0x401136", variable_renames: { local_10: nCount } }
        expect: *arrives
  - id: arguments/text/looks-like-json
    title: Text that looks like JSON stays text
    steps:
      - { call: /set_comment, args: { address: "0x401136", comment: '{"a": [1]}' }, expect: *arrives }
      - { call: /set_comment, args: { address: "0x401136", comment: "null" }, expect: *arrives }
      - { call: /batch_apply_documentation, args: { address: "0x401136", plate_comment: "[1]" }, expect: *arrives }
  - id: arguments/text/unicode
    title: Unicode arrives and comes back, in the body and in the query
    steps:
      - call: /set_comment
        args: { address: "0x401136", comment: "café 日本 😀 \u2028" }
        replies: [{ json: { status: success, message: "café 日本 😀" } }]
        expect: *arrives
      - { call: /list_strings, args: { filter: "café 日本 😀" }, expect: *arrives }
  - id: arguments/text/reserved-in-body
    title: Quotes, backslashes, line ends and outer spaces arrive in the body
    steps:
      - { call: /set_comment, args: { address: "0x401136", comment: " \"a\" \\n\r\n\t<b>&x=1+2% " }, expect: *arrives }
  - id: arguments/text/reserved-in-query
    title: Characters that mean something in a URL arrive in the query
    backends: { main: { <<: *schema, server: headless } }
    steps:
      - { call: /list_strings, args: { filter: "a+b c&d=e" }, expect: *arrives }
      - { call: /list_strings, args: { filter: "100% %41 #?/|[]" }, expect: *arrives }
      - { call: /rename_function, args: { old_name: a, new_name: b, program: "lib c++&=.so" }, expect: *arrives }
  - id: arguments/text/decoded-twice
    title: The GUI's TCP server decodes a query twice, so reserved characters are encoded twice or refused
    # The flaw is the plugin's. A bridge that works around it spares its users a call on the wrong program.
    level: should
    backends: { main: { <<: *schema, server: gui } }
    steps:
      - { call: /list_strings, args: { filter: plain }, expect: *arrives }
      - { call: /list_strings, args: { filter: "a+b" }, expect: *arrivesOrRefused }
      - { call: /rename_function, args: { old_name: a, new_name: b, program: "k=v" }, expect: *arrivesOrRefused }

  - id: arguments/program/in-query
    title: program travels in the query of a write, or the plugin changes the current program
    covers: [query-param-sent-in-body, GhidraMCP#21]
    steps:
      - { call: /rename_function, args: { old_name: a, new_name: b, program: other.elf }, expect: *arrives }
  - id: arguments/program/in-body
    title: program travels in the body on the routes that declare it there
    steps:
      - { call: /batch_apply_documentation, args: { address: "0x401136", program: other.elf }, expect: *arrives }
  - id: arguments/program/not-remembered
    title: One call's program does not leak into the next
    steps:
      - { call: /list_methods, args: { program: /folder/other.elf }, expect: *arrives }
      - { call: /list_methods, expect: *arrives }
  - id: arguments/dry-run/honoured
    title: A dry run is flagged in the query, the only place where the plugin reads it
    needs: [dry-run]
    steps:
      - { call: /rename_function, args: { old_name: a, new_name: b, program: p, dry_run: true }, expect: *arrives }
      - { call: /rename_function, args: { old_name: a, new_name: b, program: p, dry_run: false }, expect: *arrives }
      - { call: /rename_function, args: { old_name: a, new_name: b, dry_run: true }, expect: *arrivesOrRefused }
