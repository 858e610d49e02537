format: 1
cases:
  - id: mine/rename-once
    title: A rename goes to the named program once, also when the plugin fails
    steps:
      # A route stands for its tool. Quote addresses: YAML would read 0x401136 as a number.
      - call: /get_function_by_address
        args: { address: "0x401136", program: sample.elf }
        replies:
          - json: { name: add_numbers }
        expect:
          forwarded: true
          result: { json: { name: add_numbers } }
      - call: /rename_function
        args: { old_name: add_numbers, new_name: AddNumbers, program: sample.elf }
        replies:
          - status: 500
        expect:
          requests:
            - route: /rename_function
              query: { program: sample.elf }
              body: { old_name: add_numbers, new_name: AddNumbers }
          result: { error: true }
    expect:
      order: [/get_function_by_address, /rename_function]
      never: [/delete_function]
