# yaml-language-server: $schema=../../schemas/baseline.json
format: 1
known:
  - &shows-result
    case: agents/kimi/stdio/large-result
    check: agent.shows-result
    tools: [$comment]
    reason: Saves a large result to a file, and shows the model its start and the path.
  - { <<: *shows-result, case: agents/kimi/http/large-result }
  - &calls-once
    case: agents/kimi/stdio/crash
    check: agent.calls-once
    tools: [$write]
    reason: Sends the interrupted call again to the new server, so Ghidra repeats the write.
  - { <<: *calls-once, case: agents/kimi/http/crash }
  - &lists-again
    case: agents/kimi/stdio/late-tool
    check: agent.lists-again
    tools: [set_comment]
    reason: Ignores tools/list_changed, so a tool that is loaded later cannot be called.
  - { <<: *lists-again, case: agents/kimi/http/late-tool }
  - &folds
    case: agents/kimi/stdio/dotted-names
    check: agent.calls
    tools: [mark_item]
    reason: Gives a.b and a_b one name, so a call to one runs the other.
  - { <<: *folds, case: agents/kimi/http/dotted-names }
  - { <<: *folds, check: agent.calls-once, tools: [mark_item] }
  - { <<: *folds, case: agents/kimi/http/dotted-names, check: agent.calls-once, tools: [mark_item] }
