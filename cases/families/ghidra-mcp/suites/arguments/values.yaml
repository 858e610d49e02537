# yaml-language-server: $schema=../../../../schemas/case.json
format: 1
defaults: { shared: true }
cases:
  - id: arguments/empty/allowed
    title: An empty string arrives where the schema says allow_empty
    steps:
      - {
          call: /set_comment,
          args: { address: "0x401136", comment: "" },
          expect: &arrives { forwarded: true, result: { intact: true } },
        }
  - id: arguments/empty/clears-plate-comment
    title: An empty plate_comment, which is how one is cleared, arrives
    steps:
      - { call: /batch_set_comments, args: { address: "0x401136", plate_comment: "" }, expect: *arrives }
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
      - { call: $lookup, args: { $key: "OVL::10" }, expect: *arrives }
      - { call: /set_comment, args: { address: "OVL::0x10", comment: c }, expect: *arrives }
      - { call: /get_xrefs_to, args: { address: ".shstrtab::00000010" }, expect: *arrives }
  - id: arguments/address/name
    title: A name stays a name where the plugin takes a name or an address
    steps:
      - { call: $by-name, args: { $name: MyFunc }, expect: *arrives }
  - id: arguments/integer/64-bit
    title: A 64-bit integer arrives with every digit, or is refused
    steps:
      - { call: /create_memory_block, args: &block { name: huge, address: "0x0", size: 4294967296 }, expect: *arrives }
      - call: /create_memory_block
        args: { <<: *block, size: "9007199254740993" }
        exact: [size]
        expect: { forwarded: true, orRefused: true }
  - id: arguments/structure/as-text
    title: A structure that an agent wrote as JSON text is refused, or arrives as the structure
    steps:
      - call: /rename_variables
        args: { function_address: "0x401136", variable_renames: { local_10: nCount } }
        expect: *arrives
      - call: rename_variables
        args: { function_address: "0x401136", variable_renames: '{"local_10": "nCount"}' }
        expect: { forwarded: true, orRefused: true }
      - { call: /batch_set_comments, args: { address: "0x401136", plate_comment: c }, expect: *arrives }
      - call: batch_set_comments
        args: { address: "0x401136", decompiler_comments: '[{"address": "0x401140", "comment": "a, b"}]' }
        expect: { forwarded: true, orRefused: true }
  - id: arguments/none
    title: A call that has no arguments at all, as some agents send it, works
    steps:
      - rpc: tools/call
        args: { name: get_metadata, _meta: { progressToken: 1 } }
        expect: { requests: [{ route: /get_metadata }] }
      - { call: /get_metadata, expect: *arrives }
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
    title: Structures that the schema calls strings can be sent, although some MCP libraries parse such a string first
    steps:
      - call: $documenter
        args: { address: "0x401136", variable_renames: { local_10: nCount } }
        expect: *arrives
  - id: arguments/text/decoded-twice
    title: The GUI's TCP server decodes a query twice, so reserved characters are encoded twice or refused
    # The flaw is the plugin's. A bridge that works around it spares its users a call on the wrong program.
    level: should
    backends: { main: { server: gui } }
    steps:
      - { call: /list_strings, args: { filter: plain }, expect: *arrives }
      - { call: /list_strings, args: { filter: "a+b" }, expect: &arrivesOrRefused { forwarded: true, orRefused: true } }
      - { call: /rename_function, args: { old_name: a, new_name: b, program: "k=v" }, expect: *arrivesOrRefused }
  - id: arguments/program/in-query
    title: program travels in the query of a write, or the plugin changes the current program
    covers: [query-param-sent-in-body, GhidraMCP#21]
    steps:
      - { call: /rename_function, args: { old_name: a, new_name: b, program: other.elf }, expect: *arrives }
  - id: arguments/program/in-body
    title: program travels in the body on the routes that declare it there
    steps:
      - { call: $documenter, args: { address: "0x401136", program: other.elf }, expect: *arrives }
  - id: arguments/program/not-remembered
    title: One call's program does not leak into the next
    steps:
      - { call: $other-read, args: { program: /folder/other.elf }, expect: *arrives }
      - { call: $other-read, expect: *arrives }
  - id: arguments/dry-run/honoured
    title: A dry run is flagged in the query, the only place where the plugin reads it
    needs: [dry-run]
    steps:
      - { call: /rename_function, args: { old_name: a, new_name: b, program: p, dry_run: true }, expect: *arrives }
      - { call: /rename_function, args: { old_name: a, new_name: b, program: p, dry_run: false }, expect: *arrives }
      - { call: /rename_function, args: { old_name: a, new_name: b, dry_run: true }, expect: *arrivesOrRefused }
  - id: arguments/edges/taken
    title: Zero, negative numbers and the signs of a URL arrive, since the plugin takes them
    backends: { main: { server: headless } } # The GUI decodes twice, which has a case of its own.
    steps:
      - &edge { call: $page, args: { $numbers: 0 }, ifOffered: true, expect: *arrives }
      - { <<: *edge, args: { $numbers: -1 } }
      - { <<: *edge, call: $filter }
      - { <<: *edge, call: $search, args: { $text: "a+b c&d=e 100% %41 #?/|[]" } }
      - { <<: *edge, call: $write, args: { $optional: "lib c++&=.so" } }
