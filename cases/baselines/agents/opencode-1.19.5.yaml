# yaml-language-server: $schema=../../schemas/baseline.json
format: 1
known:
  - &shows-result
    case: agents/opencode/stdio/large-result
    check: agent.shows-result
    tools: [$comment]
    reason: Saves a large result of one line to a file, and shows the model only the path.
  - { <<: *shows-result, case: agents/opencode/http/large-result }
  - case: agents/opencode/stdio/crash
    check: agent.reconnects
    tools: [$other-read]
    reason: Does not start a stdio server again after it has died.
  - &calls
    case: agents/opencode/stdio/long-names
    check: agent.calls
    tools:
      - get_metadata
      - mark_every_function_in_a_block_that_calls_an_imported_symbol_one
      - mark_every_function_in_a_block_that_calls_an_imported_symbol_two
      - mark_every_function_in_a_group_that_calls_an_imported_symbol_one
    reason: Does not shorten a name that its prefix takes past 64 characters, so the API refuses every request.
  - { <<: *calls, case: agents/opencode/http/long-names }
  - &folds
    case: agents/opencode/stdio/dotted-names
    check: agent.calls
    tools: [mark_item]
    reason: Gives a.b and a_b one name, so a call to one runs the other.
  - { <<: *folds, case: agents/opencode/http/dotted-names }
  - { <<: *folds, check: agent.calls-once, tools: [mark_item] }
  - { <<: *folds, case: agents/opencode/http/dotted-names, check: agent.calls-once, tools: [mark_item] }
