# yaml-language-server: $schema=../../schemas/baseline.json
format: 1
known:
  - &shows-result
    case: agents/claude/stdio/large-result
    check: agent.shows-result
    tools: [$comment]
    reason: Saves a large result to a file, and shows the model its start and the path.
  - { <<: *shows-result, case: agents/claude/http/large-result }
  - &folds
    case: agents/claude/stdio/dotted-names
    check: agent.calls
    tools: [mark_item]
    reason: Gives a.b and a_b one name, so a call to one runs the other.
  - { <<: *folds, case: agents/claude/http/dotted-names }
  - { <<: *folds, check: agent.calls-once, tools: [mark_item] }
  - { <<: *folds, case: agents/claude/http/dotted-names, check: agent.calls-once, tools: [mark_item] }
