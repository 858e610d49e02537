# yaml-language-server: $schema=../../schemas/baseline.json
format: 1
known:
  - &shows-result
    case: agents/copilot/stdio/large-result
    check: agent.shows-result
    tools: [set_comment]
    reason: Saves a large result to a file, and shows the model its start and the path.
  - { <<: *shows-result, case: agents/copilot/http/large-result }
  - case: agents/copilot/stdio/crash
    check: agent.reconnects
    tools: [list_methods]
    reason: Fails the next call after a stdio server has died.
