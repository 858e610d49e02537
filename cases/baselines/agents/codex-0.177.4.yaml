# yaml-language-server: $schema=../../schemas/baseline.json
format: 1
known:
  - case: agents/codex/stdio/crash
    check: agent.reconnects
    tools: [$other-read]
    reason: Does not start a stdio server again after it has died.
  - &lists-again
    case: agents/codex/stdio/late-tool
    check: agent.lists-again
    tools: [set_comment]
    reason: Ignores tools/list_changed, so a tool that is loaded later cannot be called.
  - { <<: *lists-again, case: agents/codex/http/late-tool }
