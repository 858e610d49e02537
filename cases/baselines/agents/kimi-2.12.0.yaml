# yaml-language-server: $schema=../../schemas/baseline.json
format: 1
known:
  - &shows-result
    case: agents/kimi/stdio/large-result
    check: agent.shows-result
    tools: [$comment]
    reason: Saves a large result to a file, and shows the model its start and the path.
  - { <<: *shows-result, case: agents/kimi/http/large-result }
  - &unoffered
    case: agents/kimi/stdio/late-tool
    check: agent.calls
    tools: [set_comment]
    reason: Lists the tools again, but does not offer the model one that is loaded later.
  - { <<: *unoffered, case: agents/kimi/http/late-tool }
  - &folds
    case: agents/kimi/stdio/dotted-names
    check: agent.calls
    tools: [mark_item]
    reason: Gives a.b and a_b one name, so a call to one runs the other.
  - { <<: *folds, case: agents/kimi/http/dotted-names }
  - { <<: *folds, check: agent.calls-once, tools: [mark_item] }
  - { <<: *folds, case: agents/kimi/http/dotted-names, check: agent.calls-once, tools: [mark_item] }
