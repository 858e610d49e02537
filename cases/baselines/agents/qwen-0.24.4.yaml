# yaml-language-server: $schema=../../schemas/baseline.json
format: 1
known:
  - &shows-result
    case: agents/qwen/stdio/large-result
    check: agent.shows-result
    tools: [$comment]
    reason: Saves a large result to a file, and shows the model its start and the path.
  - { <<: *shows-result, case: agents/qwen/http/large-result }
  - &lists-again
    case: agents/qwen/stdio/late-tool
    check: agent.lists-again
    tools: [set_comment]
    reason: Ignores tools/list_changed, so a tool that is loaded later cannot be called.
  - { <<: *lists-again, case: agents/qwen/http/late-tool }
