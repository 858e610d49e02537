# yaml-language-server: $schema=../../../../schemas/case.json
# Each case changes the elf64 fixture in a real Ghidra, reads the change back, and undoes it.
# The function checksum is at 0x401021, and count_call at 0x401035.
format: 1
defaults: { onFixture: true, shared: true }
cases:
  - id: round-trip/name
    title: A function's new name is read back, and so is its old one
    steps:
      - call: /rename_function
        args: { old_name: "0x401021", new_name: ComputeRoundTripChecksum }
        expect: &written { forwarded: true, result: { intact: true } }
      - call: $signature
        args: { $function: "0x401021" }
        expect: { forwarded: true, result: { contains: [ComputeRoundTripChecksum] } }
      - { call: /rename_function, args: { old_name: "0x401021", new_name: checksum }, expect: *written }
      - call: $signature
        args: { $function: "0x401021" }
        expect: &originalName
          forwarded: true
          result: { contains: [checksum], lacks: [ComputeRoundTripChecksum, ComputeDryRunChecksum] }

  - id: round-trip/comment
    title: A comment is read back with each of its signs, and an empty one clears it
    steps:
      - call: /set_comment
        args: { address: "0x401021", type: eol, comment: "round trip: a+b is 100% of c (d/e)" }
        expect: *written
      - call: /get_comment
        args: { address: "0x401021" }
        expect: { forwarded: true, result: { contains: ["round trip: a+b is 100% of c (d/e)"] } }
      - { call: /set_comment, args: { address: "0x401021", type: eol, comment: "" }, expect: *written }
      - call: /get_comment
        args: { address: "0x401021" }
        expect: { forwarded: true, result: { contains: ["401021"], lacks: [round trip] } }

  - id: round-trip/label
    title: A new label is listed, and is gone once it is deleted
    steps:
      - { call: /create_label, args: { address: "0x401023", name: round_trip_loop }, expect: *written }
      - call: $labels
        args: { $function: "0x401021" }
        expect: { forwarded: true, result: { contains: [round_trip_loop] } }
      - { call: /delete_label, args: { address: "0x401023", name: round_trip_loop }, expect: *written }
      - call: $labels
        args: { $function: "0x401021" }
        expect: { forwarded: true, result: { error: false, lacks: [round_trip_loop] } }

  - id: round-trip/type
    title: A new structure has its fields, and is gone once it is deleted
    steps:
      - call: /create_struct
        args:
          { name: RoundTripPoint, fields: '[{"name": "dwLeft", "type": "dword"}, {"name": "dwTop", "type": "dword"}]' }
        expect: *written
      - call: /get_struct_layout
        args: { struct_name: RoundTripPoint }
        expect: { forwarded: true, result: { contains: [dwLeft, dwTop] } }
      - { call: /delete_data_type, args: { type_name: RoundTripPoint }, expect: *written }
      - call: /get_struct_layout
        args: { struct_name: RoundTripPoint }
        expect: { forwarded: true, result: { error: true, lacks: [dwLeft] } }

  - id: round-trip/prototype
    title: A function's new prototype is read back, and so is its old one
    steps:
      - call: /set_function_prototype
        args: { function_address: "0x401035", prototype: dword count_call(dword dwRoundTrip) }
        expect: *written
      - call: $signature
        args: { $function: "0x401035" }
        expect: { forwarded: true, result: { contains: [dword dwRoundTrip] } }
      - call: /set_function_prototype
        args: { function_address: "0x401035", prototype: undefined count_call(void) }
        expect: *written
      - call: $signature
        args: { $function: "0x401035" }
        expect: { forwarded: true, result: { contains: [count_call(void)], lacks: [dwRoundTrip] } }

  - id: round-trip/bookmark
    title: A new bookmark is listed, and is gone once it is deleted
    steps:
      - call: /set_bookmark
        args: { address: "0x401021", category: RoundTrip, comment: Check the loop }
        expect: *written
      - call: /list_bookmarks
        args: { category: RoundTrip }
        expect: { forwarded: true, result: { contains: [Check the loop] } }
      - { call: /delete_bookmark, args: { address: "0x401021", category: RoundTrip }, expect: *written }
      - call: /list_bookmarks
        args: { category: RoundTrip }
        expect: { forwarded: true, result: { error: false, lacks: [Check the loop] } }

  - id: round-trip/dry-run
    title: A dry run leaves no change
    needs: [dry-run]
    steps:
      - call: /rename_function
        args: { old_name: "0x401021", new_name: ComputeDryRunChecksum, dry_run: true }
        expect: *written
      - { call: $signature, args: { $function: "0x401021" }, expect: *originalName }
      # If the server lost the flag, this takes the change back.
      - { call: /rename_function, args: { old_name: "0x401021", new_name: checksum }, expect: *written }
