format: 1
known:
  - case: sample/failed-write
    check: result.shows-failure
    tools:
      - rename_function
    received:
      - 'rename_function: "Renamed"'
    reason: A failure looks like a success to the client.
