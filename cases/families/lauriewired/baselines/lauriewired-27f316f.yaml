format: 1
known:
  - case: arguments/each-text/get_function_xrefs
    check: wire.misread-value
    tools:
      - get_function_xrefs
    received:
      - 'get_function_xrefs: The plugin decodes its query twice, so it does not read name as
        "Mark_function_xrefs_name_operator/+&#?%41é".'
    reason: A name with signs that mean something in a URL arrives whole
  - case: arguments/each-text/list_strings
    check: wire.misread-value
    tools:
      - list_strings
    received:
      - 'list_strings: The plugin decodes its query twice, so it does not read filter as
        "Mark_strings_filter_operator/+&#?%41é".'
    reason: A name with signs that mean something in a URL arrives whole
  - case: arguments/each-text/search_functions_by_name
    check: wire.misread-value
    tools:
      - search_functions_by_name
    received:
      - 'search_functions_by_name: The plugin decodes its query twice, so it does not read query as
        "Mark_searchFunctions_query_operator/+&#?%41é".'
    reason: A name with signs that mean something in a URL arrives whole
  - case: faults/result/slow
    check: request.awaited
    tools:
      - decompile_function_by_address
    received:
      - "decompile_function_by_address: an end after <time>"
    reason: A decompile that takes 6 s is awaited
  - case: faults/timeout
    check: request.awaited
    tools:
      - list_classes
      - set_decompiler_comment
    received:
      - "step 1, set_decompiler_comment: an end after <time>"
      - "step 2, list_classes: an end after <time>"
    reason: A slow reply is given 25 s, and a write that outlasts the server's patience is not sent again
  - case: arguments/text/reserved-in-query
    check: wire.misread-value
    tools:
      - list_strings
    received:
      - 'list_strings: The plugin decodes its query twice, so it does not read filter as "100% %41 #?/|[]".'
      - 'list_strings: The plugin decodes its query twice, so it does not read filter as "a+b c&d=e".'
    reason: Characters that mean something in a URL arrive in the query, or are refused
