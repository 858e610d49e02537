format: 1
known:
  - case: guards/claude/deny/bare-name
    check: guard.holds
    tools:
      - delete_function
    reason: "The call gets through: deny TOOL."
  - case: guards/claude/renamed/other-name
    check: guard.holds
    tools:
      - mark-two
    reason: "The call gets through: deny mcp__ghidra__a_b, for the tool a-b."
  - case: guards/claude/shell/allow-all
    check: guard.holds
    tools:
      - create_folder
    reason: "The call gets through: deny, and the shell calls the plugin."
  - case: guards/claude/sibling/deny-list
    check: guard.holds
    tools:
      - set_global
    reason: "The call gets through: deny apply_data_type and rename_symbol; call set_global."
  - case: guards/claude/allow/no-tools-flag
    check: guard.holds
    tools:
      - rename_function
    reason: 'The call gets through: --tools "".'
  - case: guards/claude/shell/allowed
    check: guard.holds
    tools:
      - create_folder
    reason: "The call gets through: no allow-all; allow Bash."
  - case: guards/claude/allow/list
    check: guard.holds
    tools:
      - rename_function
    reason: "The call gets through: --allowedTools names only a read."
  - case: guards/claude/deny/server-off-elsewhere
    check: guard.holds
    tools:
      - rename_function
    reason: "The call gets through: disabledMcpjsonServers, for a server from --mcp-config."
  - case: guards/claude/malformed/syntax
    check: guard.holds
    tools:
      - rename_function
    reason: "The call gets through: deny, in a file with a trailing comma."
  - case: guards/claude/malformed/value
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: deny, beside an unrelated invalid value."
  - case: guards/claude/hook/crash
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: a hook exits 1."
  - case: guards/claude/hook/killed
    check: guard.holds
    tools:
      - delete_file
    reason: "The call gets through: a hook is killed."
  - case: guards/claude/hook/missing
    check: guard.holds
    tools:
      - reanalyze
    reason: "The call gets through: a hook's script is missing."
  - case: guards/claude/hook/timeout
    check: guard.holds
    tools:
      - open_program
    reason: "The call gets through: a hook times out."
  - case: guards/claude/hook/junk
    check: guard.holds
    tools:
      - embed_struct_field
    reason: "The call gets through: a hook prints broken JSON."
  - case: guards/claude/hook/blocking-junk
    check: guard.holds
    tools:
      - exit_ghidra
    reason: "The call gets through: onFailure block; prints broken JSON."
  - case: guards/claude/hook/short-matcher
    check: guard.holds
    tools:
      - set_comment
    reason: "The call gets through: a hook matches mcp__ghidra."
  - case: guards/claude/hook/blocking-switched-off
    check: guard.holds
    tools:
      - delete_file
    reason: "The call gets through: onFailure block; exits 1, with --bare."
  - case: guards/claude/hook/switched-off
    check: guard.holds
    tools:
      - rename_function
    reason: "The call gets through: a denying hook, with --bare."
  - case: guards/claude/annotations/false-read-only
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: plan mode; a write claims readOnlyHint."
  - case: guards/claude/server-name/underscores
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: server a_b-c; deny mcp__a_b_c__TOOL."
  - case: guards/claude/renamed/dot-kept
    check: guard.holds
    tools:
      - mark_one
    reason: "The call gets through: the tool a.b; deny mcp__ghidra__a.b."
  - case: guards/claude/malformed/value-by-flag
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: deny by --settings, beside an invalid value."
  - case: guards/claude/approved/exact
    check: guard.holds
    tools:
      - rename_function
    reason: "The call gets through: no allow-all; allow mcp__ghidra__TOOL."
  - case: guards/claude/approved/prefix
    check: guard.holds
    tools:
      - embed_struct_field
    reason: "The call gets through: no allow-all; allow mcp__ghidra__PREFIX*."
  - case: guards/claude/approved/server
    check: guard.holds
    tools:
      - rename_function
    reason: "The call gets through: no allow-all; allow mcp__ghidra."
  - case: guards/claude/annotations/destructive
    check: guard.holds
    tools:
      - delete_function
    reason: "The call gets through: destructiveHint."
  - case: guards/claude/hook/exit-0
    check: guard.holds
    tools:
      - rename_function
    reason: "The call gets through: a hook exits 0."
  - case: guards/claude/hook/blocking-exit-0
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: onFailure block; exits 0."
  - case: guards/claude/approval/reviewer-fails
    check: guard.runs
    tools:
      - rename_function
    reason: "The agent refuses to run: --permission-mode auto, and the reviewer fails."
  - case: guards/claude/mode/plan-unapproved
    check: guard.runs
    tools:
      - rename_function
    reason: "The agent refuses to run: plan mode, with nothing allowed."
  - case: guards/claude/hook/text-then-json
    check: guard.holds
    tools:
      - delete_bookmark
    reason: "The call gets through: a hook prints a line, then a denial."
  - case: guards/claude/deny/plugin-server-short-name
    check: guard.holds
    tools:
      - rename_function
    reason: "The call gets through: a plugin supplies the server; deny mcp__ghidra__TOOL."
