# yaml-language-server: $schema=../../schemas/baseline.json
format: 1
known:
  - case: agents/gemini/stdio/crash
    check: agent.reconnects
    tools: [$other-read]
    reason: Does not start a stdio server again after it has died.
  - case: agents/gemini/http/crash
    check: agent.reconnects
    tools: [$other-read]
    reason: Does not open a new session when a restarted HTTP server answers 404.
  - &calls
    case: agents/gemini/stdio/long-names
    check: agent.calls
    tools: [mark_every_function_in_a_block_that_calls_an_imported_symbol_one]
    reason: Cuts the middle out of a long name. Where two then look alike, a call to one runs the other.
  - { <<: *calls, case: agents/gemini/http/long-names }
  - &calls-once
    case: agents/gemini/stdio/long-names
    check: agent.calls-once
    tools: [mark_every_function_in_a_group_that_calls_an_imported_symbol_one]
    reason: Cuts the middle out of a long name. Where two then look alike, a call to one runs the other.
  - { <<: *calls-once, case: agents/gemini/http/long-names }
