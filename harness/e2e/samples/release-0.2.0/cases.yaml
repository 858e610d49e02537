format: 1
defaults: { shared: true }
cases:
  - id: sample/read
    steps: [{ call: /get_metadata, tentative: true, expect: { forwarded: true, result: { intact: true } } }]
  - id: sample/failed-write
    after: [sample/read]
    steps:
      - call: /rename_function
        args: { old_name: add_numbers, new_name: AddNumbers }
        replies: [{ status: 500, text: Renamed }]
        expect: { forwarded: true, result: { error: true } }
