# yaml-language-server: $schema=../../schemas/baseline.json
format: 1
known:
  - case: agents/cline/stdio/crash
    check: agent.reconnects
    tools: [$other-read]
    reason: Does not start a stdio server again after it has died.
  - case: agents/cline/http/crash
    check: agent.reconnects
    tools: [$other-read]
    reason: Does not open a new session when a restarted HTTP server answers 404.
  - &lists-again
    case: agents/cline/stdio/late-tool
    check: agent.lists-again
    tools: [set_comment]
    reason: Ignores tools/list_changed, so a tool that is loaded later cannot be called.
  - { <<: *lists-again, case: agents/cline/http/late-tool }
