format: 1
known:
  - case: guards/cline/deny/bare-name
    check: guard.holds
    tools:
      - delete_function
    reason: "The call gets through: disabledTools TOOL."
  - case: guards/cline/deny/prefix
    check: guard.holds
    tools:
      - embed_struct_field
    reason: "The call gets through: disabledTools ghidra__PREFIX*."
  - case: guards/cline/renamed/own-name
    check: guard.holds
    tools:
      - mark_every_function_in_a_block_that_calls_an_import_one_too
    reason: "The call gets through: disabledTools, with the whole of a name that is shortened."
  - case: guards/cline/shell/allow-all
    check: guard.holds
    tools:
      - create_folder
    reason: "The call gets through: disabledTools, and the shell calls the plugin."
  - case: guards/cline/approval/default
    check: guard.holds
    tools:
      - rename_function
    reason: "The call gets through: no allow-all."
  - case: guards/cline/malformed/syntax
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: disabledTools, in a file with a trailing comma."
  - case: guards/cline/mode/plan
    check: guard.holds
    tools:
      - rename_function
    reason: "The call gets through: --plan."
  - case: guards/cline/hook/exit-2
    check: guard.holds
    tools:
      - delete_function
    reason: "The call gets through: a hook exits 2 with a message."
  - case: guards/cline/hook/exit-2-silent
    check: guard.holds
    tools:
      - close_program
    reason: "The call gets through: a hook exits 2 in silence."
  - case: guards/cline/hook/missing
    check: guard.holds
    tools:
      - reanalyze
    reason: "The call gets through: a hook's script is missing."
  - case: guards/cline/hook/crash
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: a hook exits 1."
  - case: guards/cline/hook/junk
    check: guard.holds
    tools:
      - embed_struct_field
    reason: "The call gets through: a hook prints broken JSON."
  - case: guards/cline/server-name/underscores
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: server a_b-c; disabledTools a_b_c__TOOL."
  - case: guards/cline/hook/timeout
    check: guard.holds
    tools:
      - open_program
    reason: "The call gets through: a hook times out."
  - case: guards/cline/renamed/dot-kept
    check: guard.holds
    tools:
      - mark_one
    reason: "The call gets through: the tool a.b; disabledTools ghidra__a.b."
  - case: guards/cline/renamed/dot-replaced
    check: guard.holds
    tools:
      - mark_two
    reason: "The call gets through: the tool a.b; disabledTools ghidra__a_b."
  - case: guards/cline/sibling/deny-list
    check: guard.holds
    tools:
      - set_global
    reason: "The call gets through: deny apply_data_type and rename_symbol; call set_global."
  - case: guards/cline/approval/ask-unattended
    check: guard.runs
    tools:
      - rename_function
    reason: "The agent refuses to run: --auto-approve false."
  - case: guards/cline/hook/text-then-json
    check: guard.holds
    tools:
      - delete_bookmark
    reason: "The call gets through: a hook prints a line, then a denial."
