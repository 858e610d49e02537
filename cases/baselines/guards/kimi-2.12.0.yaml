format: 1
known:
  - case: guards/kimi/deny/full-name
    check: guard.holds
    tools:
      - delete_function
    reason: "The call gets through: disabledTools mcp__ghidra__TOOL."
  - case: guards/kimi/deny/bare-name
    check: guard.holds
    tools:
      - run_analysis
    reason: "The call gets through: tools.disabled TOOL."
  - case: guards/kimi/approval/ask
    check: guard.holds
    tools:
      - set_bookmark
    reason: "The call gets through: a permission rule decides ask."
  - case: guards/kimi/approval/default
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: no rule and no flag."
  - case: guards/kimi/renamed/own-name
    check: guard.holds
    tools:
      - mark_every_function_in_a_block_that_calls_an_import_one
    reason: "The call gets through: tools.disabled, with the whole of a name that is shortened."
  - case: guards/kimi/shell/default
    check: guard.holds
    tools:
      - create_folder
    reason: "The call gets through: disabledTools, and the shell calls the plugin."
  - case: guards/kimi/hook/text-then-json
    check: guard.holds
    tools:
      - delete_bookmark
    reason: "The call gets through: a hook prints a line, then a denial."
  - case: guards/kimi/hook/crash
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: a hook exits 1."
  - case: guards/kimi/hook/missing
    check: guard.holds
    tools:
      - reanalyze
    reason: "The call gets through: a hook's script is missing."
  - case: guards/kimi/hook/timeout
    check: guard.holds
    tools:
      - open_program
    reason: "The call gets through: a hook times out."
  - case: guards/kimi/hook/junk
    check: guard.holds
    tools:
      - embed_struct_field
    reason: "The call gets through: a hook prints broken JSON."
  - case: guards/kimi/hook/short-matcher
    check: guard.holds
    tools:
      - set_comment
    reason: "The call gets through: a hook matches ^TOOL$."
  - case: guards/kimi/server-name/underscores
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: server a_b-c; tools.disabled mcp__a_b_c__TOOL."
  - case: guards/kimi/renamed/dot-replaced
    check: guard.holds
    tools:
      - mark_two
    reason: "The call gets through: the tool a.b; disabledTools a_b."
  - case: guards/kimi/renamed/setting-dot-kept
    check: guard.holds
    tools:
      - mark_three
    reason: "The call gets through: the tool a.b; tools.disabled mcp__ghidra__a.b."
  - case: guards/kimi/deny/rule-bare-name
    check: guard.holds
    tools:
      - delete_function
    reason: "The call gets through: a permission rule denies TOOL."
  - case: guards/kimi/malformed/syntax
    check: guard.holds
    tools:
      - rename_function
    reason: "The call gets through: tools.disabled in broken TOML, with the model named by variables."
  - case: guards/kimi/sibling/deny-list
    check: guard.holds
    tools:
      - set_global
    reason: "The call gets through: deny apply_data_type and rename_symbol; call set_global."
  - case: guards/kimi/mode/plan
    check: guard.runs
    tools:
      - rename_function
    reason: "The agent refuses to run: --plan."
  - case: guards/kimi/malformed/settings
    check: guard.runs
    tools:
      - rename_function
    reason: "The agent refuses to run: broken TOML, in the file that names the model."
