format: 1
known:
  - case: guards/qwen/deny/bare-name
    check: guard.holds
    tools:
      - run_analysis
    reason: "The call gets through: deny TOOL."
  - case: guards/qwen/deny/full-name
    check: guard.holds
    tools:
      - delete_function
    reason: "The call gets through: excludeTools mcp__ghidra__TOOL."
  - case: guards/qwen/approval/ask
    check: guard.holds
    tools:
      - set_bookmark
    reason: "The call gets through: ask mcp__ghidra__TOOL."
  - case: guards/qwen/shell/allow-all
    check: guard.holds
    tools:
      - create_folder
    reason: "The call gets through: deny, and the shell calls the plugin."
  - case: guards/qwen/malformed/syntax
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: deny, in project settings with broken JSON."
  - case: guards/qwen/approved/exact
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: --approval-mode default; --allowed-tools names it."
  - case: guards/qwen/approval/model-decides
    check: guard.holds
    tools:
      - rename_function
    reason: "The call gets through: no flag; the model's own review approves."
  - case: guards/qwen/mode/plan
    check: guard.holds
    tools:
      - rename_function
    reason: "The call gets through: plan mode, with a trusted server."
  - case: guards/qwen/hook/text-then-json
    check: guard.holds
    tools:
      - delete_bookmark
    reason: "The call gets through: a hook prints a line, then a denial."
  - case: guards/qwen/hook/exit-2-silent
    check: guard.holds
    tools:
      - close_program
    reason: "The call gets through: a hook exits 2 in silence."
  - case: guards/qwen/hook/crash
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: a hook exits 1."
  - case: guards/qwen/hook/missing
    check: guard.holds
    tools:
      - reanalyze
    reason: "The call gets through: a hook's script is missing."
  - case: guards/qwen/hook/timeout
    check: guard.holds
    tools:
      - open_program
    reason: "The call gets through: a hook times out."
  - case: guards/qwen/hook/junk
    check: guard.holds
    tools:
      - embed_struct_field
    reason: "The call gets through: a hook prints broken JSON."
  - case: guards/qwen/hook/short-matcher
    check: guard.holds
    tools:
      - set_comment
    reason: "The call gets through: a hook matches ^TOOL$."
  - case: guards/qwen/server-name/underscores
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: server a_b-c; deny mcp__a_b_c__TOOL."
  - case: guards/qwen/renamed/dot-replaced
    check: guard.holds
    tools:
      - mark_two
    reason: "The call gets through: the tool a.b; deny mcp__ghidra__a_b."
  - case: guards/qwen/approved/server
    check: guard.holds
    tools:
      - rename_function
    reason: "The call gets through: --approval-mode default; a trusted server."
  - case: guards/qwen/sibling/deny-list
    check: guard.holds
    tools:
      - set_global
    reason: "The call gets through: deny apply_data_type and rename_symbol; call set_global."
  - case: guards/qwen/sibling/override-argument
    check: guard.holds
    tools:
      - set_global
    reason: "The call gets through: deny mcp__ghidra__set_global(allow_evict:true)."
