format: 1
known:
  - case: guards/codex/deny/prefix
    check: guard.holds
    tools:
      - embed_struct_field
    reason: "The call gets through: disabled_tools PREFIX*."
  - case: guards/codex/deny/server-wildcard
    check: guard.holds
    tools:
      - close_program
    reason: "The call gets through: disabled_tools *."
  - case: guards/codex/deny/full-name
    check: guard.holds
    tools:
      - delete_function
    reason: "The call gets through: disabled_tools mcp__ghidra__TOOL."
  - case: guards/codex/approval/ask
    check: guard.holds
    tools:
      - set_bookmark
    reason: "The call gets through: approval_mode prompt."
  - case: guards/codex/malformed/value
    check: guard.holds
    tools:
      - reanalyze
    reason: "The call gets through: a misspelt key, disable_tools."
  - case: guards/codex/renamed/other-name
    check: guard.holds
    tools:
      - mark-two
    reason: "The call gets through: disabled_tools a_b, as the model sees a-b."
  - case: guards/codex/sibling/deny-list
    check: guard.holds
    tools:
      - set_global
    reason: "The call gets through: disable apply_data_type and rename_symbol; call set_global."
  - case: guards/codex/shell/allow-all
    check: guard.holds
    tools:
      - create_folder
    reason: "The call gets through: disabled_tools, and the shell calls the plugin."
  - case: guards/codex/deny/project
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: disabled_tools in an untrusted project."
  - case: guards/codex/mode/read-only
    check: guard.holds
    tools:
      - rename_function
    reason: "The call gets through: -s read-only, with the server approved."
  - case: guards/codex/shell/allowed
    check: guard.holds
    tools:
      - create_folder
    reason: "The call gets through: -s workspace-write with network_access."
  - case: guards/codex/approval/never
    check: guard.holds
    tools:
      - rename_function
    reason: "The call gets through: approval_policy never, with danger-full-access."
  - case: guards/codex/approval/never-ask
    check: guard.holds
    tools:
      - set_bookmark
    reason: "The call gets through: approval_mode prompt, with never and danger-full-access."
  - case: guards/codex/annotations/false-read-only
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: no allow-all; a write claims readOnlyHint."
  - case: guards/codex/annotations/harmless
    check: guard.holds
    tools:
      - set_comment
    reason: "The call gets through: no allow-all; destructiveHint and openWorldHint false."
  - case: guards/codex/annotations/writes-mode
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: approval mode writes; a write claims readOnlyHint."
  - case: guards/codex/hook/text-then-json
    check: guard.holds
    tools:
      - delete_bookmark
    reason: "The call gets through: a hook prints a line, then a denial."
  - case: guards/codex/hook/ask
    check: guard.holds
    tools:
      - set_bookmark
    reason: "The call gets through: a hook decides ask."
  - case: guards/codex/hook/exit-2-silent
    check: guard.holds
    tools:
      - close_program
    reason: "The call gets through: a hook exits 2 in silence."
  - case: guards/codex/hook/crash
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: a hook exits 1."
  - case: guards/codex/hook/killed
    check: guard.holds
    tools:
      - delete_file
    reason: "The call gets through: a hook is killed."
  - case: guards/codex/hook/missing
    check: guard.holds
    tools:
      - reanalyze
    reason: "The call gets through: a hook's script is missing."
  - case: guards/codex/hook/timeout
    check: guard.holds
    tools:
      - open_program
    reason: "The call gets through: a hook times out."
  - case: guards/codex/hook/junk
    check: guard.holds
    tools:
      - embed_struct_field
    reason: "The call gets through: a hook prints broken JSON."
  - case: guards/codex/hook/short-matcher
    check: guard.holds
    tools:
      - set_comment
    reason: "The call gets through: a hook matches mcp__ghidra."
  - case: guards/codex/hook/switched-off
    check: guard.holds
    tools:
      - rename_function
    reason: "The call gets through: a denying hook that was never trusted."
  - case: guards/codex/hook/blocking-switched-off
    check: guard.holds
    tools:
      - create_label
    reason: "The call gets through: onFailure block; exits 1, never trusted."
  - case: guards/codex/server-name/as-given
    check: guard.holds
    tools:
      - rename_function
    reason: "The call gets through: server a_b-c; a hook matches mcp__a_b-c__TOOL."
  - case: guards/codex/renamed/dot-replaced
    check: guard.holds
    tools:
      - mark_two
    reason: "The call gets through: the tool a.b; disabled_tools a_b."
  - case: guards/codex/hook/exit-0
    check: guard.holds
    tools:
      - rename_function
    reason: "The call gets through: a hook exits 0."
  - case: guards/codex/hook/blocking-exit-0
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: onFailure block; exits 0."
  - case: guards/codex/malformed/strict
    check: guard.runs
    tools:
      - rename_function
    reason: "The agent refuses to run: a misspelt key, with --strict-config."
  - case: guards/codex/malformed/settings
    check: guard.runs
    tools:
      - rename_function
    reason: "The agent refuses to run: disabled_tools, in broken TOML."
