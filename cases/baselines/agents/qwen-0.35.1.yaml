# yaml-language-server: $schema=../../schemas/baseline.json
format: 1
known:
  - &shows-result
    case: agents/qwen/stdio/large-result
    check: agent.shows-result
    tools: [$comment]
    reason: Saves a large result to a file, and shows the model its start and the path.
  - { <<: *shows-result, case: agents/qwen/http/large-result }
  - &unoffered
    case: agents/qwen/stdio/late-tool
    check: agent.calls
    tools: [set_comment]
    reason: Lists the tools again, but does not offer the model one that is loaded later.
  - { <<: *unoffered, case: agents/qwen/http/late-tool }
