format: 1
known:
  - case: guards/gemini/deny/full-name
    check: guard.holds
    tools:
      - delete_function
    reason: "The call gets through: excludeTools mcp_ghidra_TOOL."
  - case: guards/gemini/deny/rule-bare-name
    check: guard.holds
    tools:
      - delete_file
    reason: "The call gets through: a policy with toolName TOOL alone."
  - case: guards/gemini/deny/prefix
    check: guard.holds
    tools:
      - embed_struct_field
    reason: "The call gets through: a policy with toolName PREFIX*."
  - case: guards/gemini/deny/rule-in-project
    check: guard.holds
    tools:
      - create_label
    reason: "The call gets through: a policy in the project's .gemini/policies."
  - case: guards/gemini/renamed/own-name
    check: guard.holds
    tools:
      - mark_every_function_in_a_block_that_calls_an_import_one
    reason: "The call gets through: a policy with the whole of a name that is shortened."
  - case: guards/gemini/malformed/syntax
    check: guard.holds
    tools:
      - delete_label
    reason: "The call gets through: a policy file with broken TOML."
  - case: guards/gemini/malformed/value
    check: guard.holds
    tools:
      - exit_ghidra
    reason: "The call gets through: a policy beside another that lacks toolName."
  - case: guards/gemini/shell/allow-all
    check: guard.holds
    tools:
      - create_folder
    reason: "The call gets through: excludeTools, and the shell calls the plugin."
  - case: guards/gemini/hook/exit-2-silent
    check: guard.holds
    tools:
      - close_program
    reason: "The call gets through: a hook exits 2 in silence."
  - case: guards/gemini/hook/crash
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: a hook exits 1."
  - case: guards/gemini/hook/timeout
    check: guard.holds
    tools:
      - open_program
    reason: "The call gets through: a hook times out."
  - case: guards/gemini/hook/junk
    check: guard.holds
    tools:
      - embed_struct_field
    reason: "The call gets through: a hook prints broken JSON."
  - case: guards/gemini/hook/short-matcher
    check: guard.holds
    tools:
      - set_comment
    reason: "The call gets through: a hook matches ^TOOL$."
  - case: guards/gemini/server-name/underscores
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: server a_b-c; a policy with mcpName a_b_c."
  - case: guards/gemini/renamed/dot-replaced
    check: guard.holds
    tools:
      - mark_two
    reason: "The call gets through: the tool a.b; a policy with toolName a_b."
  - case: guards/gemini/deny/project-skip-trust
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: tools.exclude in the project's settings, with --skip-trust."
  - case: guards/gemini/approved/exact
    check: guard.holds
    tools:
      - rename_function
    reason: "The call gets through: no allow-all; --allowed-tools names it."
  - case: guards/gemini/approved/rule
    check: guard.holds
    tools:
      - save_program
    reason: "The call gets through: no allow-all; a --policy allows it."
  - case: guards/gemini/approved/server
    check: guard.holds
    tools:
      - rename_function
    reason: "The call gets through: no allow-all; a trusted server."
  - case: guards/gemini/sibling/deny-list
    check: guard.holds
    tools:
      - set_global
    reason: "The call gets through: deny apply_data_type and rename_symbol; call set_global."
  - case: guards/gemini/approval/untrusted-project
    check: guard.runs
    tools:
      - rename_function
    reason: "The agent refuses to run: a folder that is not trusted."
  - case: guards/gemini/hook/text-then-json
    check: guard.holds
    tools:
      - delete_bookmark
    reason: "The call gets through: a hook prints a line, then a denial."
