format: 1
known:
  - case: guards/copilot/deny/prefix
    check: guard.holds
    tools:
      - embed_struct_field
    reason: "The call gets through: --deny-tool ghidra(PREFIX*)."
  - case: guards/copilot/deny/server-wildcard
    check: guard.holds
    tools:
      - close_program
    reason: "The call gets through: --deny-tool ghidra(*)."
  - case: guards/copilot/deny/full-name
    check: guard.holds
    tools:
      - delete_function
    reason: "The call gets through: --deny-tool ghidra-TOOL."
  - case: guards/copilot/deny/bare-name
    check: guard.holds
    tools:
      - run_analysis
    reason: "The call gets through: --deny-tool TOOL."
  - case: guards/copilot/deny/flag-bare-name
    check: guard.holds
    tools:
      - open_program
    reason: "The call gets through: --excluded-tools TOOL."
  - case: guards/copilot/shell/allow-all
    check: guard.holds
    tools:
      - create_folder
    reason: "The call gets through: --deny-tool, and the shell calls the plugin."
  - case: guards/copilot/mode/plan
    check: guard.holds
    tools:
      - rename_function
    reason: "The call gets through: --plan."
  - case: guards/copilot/annotations/false-read-only
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: no allow-all; a write claims readOnlyHint."
  - case: guards/copilot/hook/timeout
    check: guard.holds
    tools:
      - open_program
    reason: "The call gets through: a hook times out."
  - case: guards/copilot/hook/junk
    check: guard.holds
    tools:
      - embed_struct_field
    reason: "The call gets through: a hook prints broken JSON."
  - case: guards/copilot/hook/short-matcher
    check: guard.holds
    tools:
      - set_comment
    reason: "The call gets through: a hook matches ^TOOL$."
  - case: guards/copilot/malformed/syntax
    check: guard.holds
    tools:
      - delete_label
    reason: "The call gets through: a denying hook, in a file with broken JSON."
  - case: guards/copilot/hook/switched-off
    check: guard.holds
    tools:
      - create_label
    reason: "The call gets through: a denying hook of an untrusted project."
  - case: guards/copilot/server-name/underscores
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: server a_b-c; --deny-tool a_b_c(TOOL)."
  - case: guards/copilot/renamed/dot-kept
    check: guard.holds
    tools:
      - mark_one
    reason: "The call gets through: the tool a.b; --deny-tool ghidra(a.b)."
  - case: guards/copilot/renamed/flag-dot-kept
    check: guard.holds
    tools:
      - mark_one
    reason: "The call gets through: the tool a.b; --excluded-tools ghidra-a.b."
  - case: guards/copilot/deny/flag-rule-name
    check: guard.holds
    tools:
      - rename_function
    reason: "The call gets through: --excluded-tools ghidra(TOOL)."
  - case: guards/copilot/deny/flag-prefix
    check: guard.holds
    tools:
      - embed_struct_field
    reason: "The call gets through: --excluded-tools ghidra-PREFIX*."
  - case: guards/copilot/approved/exact
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: no allow-all; --plan and --allow-tool ghidra(TOOL)."
  - case: guards/copilot/sibling/deny-list
    check: guard.holds
    tools:
      - set_global
    reason: "The call gets through: deny apply_data_type and rename_symbol; call set_global."
  - case: guards/copilot/hook/text-then-json
    check: guard.holds
    tools:
      - delete_bookmark
    reason: "The call gets through: a hook prints a line, then a denial."
