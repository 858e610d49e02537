# yaml-language-server: $schema=../../schemas/baseline.json
format: 1
known:
  - &shows-result
    case: agents/copilot/stdio/large-result
    check: agent.shows-result
    tools: [$comment]
    reason: Saves a large result to a file, and shows the model its start and the path.
  - { <<: *shows-result, case: agents/copilot/http/large-result }
  - case: agents/copilot/stdio/crash
    check: agent.reconnects
    tools: [$other-read]
    reason: Fails the next call after a stdio server has died.
  - &folds
    case: agents/copilot/stdio/dotted-names
    check: agent.calls
    tools: [mark-item]
    reason: Gives a.b and a-b one name, so a call to one runs the other.
  - { <<: *folds, case: agents/copilot/http/dotted-names }
  - { <<: *folds, check: agent.calls-once, tools: [mark_item] }
  - { <<: *folds, case: agents/copilot/http/dotted-names, check: agent.calls-once, tools: [mark_item] }
