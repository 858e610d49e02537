# yaml-language-server: $schema=../../../../schemas/case.json
# The cases that write add one comment to the first function, of a type that it does not have.
format: 1
defaults: { shared: true, transports: [stateless, ws, ws-out], everyTransport: true }
cases:
  - id: ghidra-bridge/batch/reads
    title: Each item gets its own result or error
    cites:
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/9beec7f6/docs/batch-and-transactions.md#response-format
    steps:
      - call: batch.execute
        args:
          items:
            - { id: first, method: session.get, arguments: {} }
            - { id: absent, method: symbol.get, arguments: { selector: { id: "987654321987" } } }
            - &read { id: last, method: program.get, arguments: {} }
        expect:
          result:
            at: { items.0.id: first, items.1.id: absent, items.2.id: last }
            json: { items: [{ id: first, result: {} }, { id: absent, error: {} }, { id: last, result: {} }] }

  - id: ghidra-bridge/batch/validation
    title: An empty batch, a repeated id, a forbidden method and a wrong argument are each refused
    cites: &validation
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/9beec7f6/docs/batch-and-transactions.md#prevalidation-rules
    steps:
      - { call: batch.execute, args: { items: [] }, expect: { result: { flagged: true, at: { status: 400 } } } }
      - call: batch.execute
        args: { items: [*read, *read] }
        expect: &refused { result: { flagged: true, json: { code: validation_failed, details: { violations: [{}] } } } }
      - call: batch.execute
        args: { items: [*read, { id: nested, method: interface.get, arguments: {} }] }
        expect: *refused
      - call: batch.execute
        args: { items: [*read, &invalid { id: invalid, method: function.get, arguments: {} }] }
        expect: *refused

  - id: ghidra-bridge/batch/invalid-runs-nothing
    title: A valid write is not made when a later item is invalid
    cites: *validation
    steps:
      - &findFunction
        call: function.list
        args: { page: { limit: 1 } }
        requires: { at: items.0, orSkip: the program has no function }
        extract: { entry: items.0.entry }
        expect: { result: { flagged: false } }
      - &findNoComment
        call: comment.get
        args: &place { selector: { address: "${entry}", type: repeatable } }
        requires: { at: status, orSkip: the first function already has a repeatable comment }
      # Any other error fails the case, and ends it before a comment that may be there is touched.
      - &noComment
        call: comment.get
        args: *place
        requires: { at: status, holds: 404, orSkip: the comment cannot be read }
        expect: { result: { flagged: true, at: { status: 404 } } }
      - call: batch.execute
        args:
          items:
            - &create
              id: create
              method: comment.create
              arguments: { resource: { address: "${entry}", type: repeatable, text: left by ghidra-harness } }
            - *invalid
        expect: *refused
      - *noComment

  - id: ghidra-bridge/batch/rollback
    title: all_or_none undoes a write when a later item fails
    cites:
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/9beec7f6/docs/batch-and-transactions.md#1-all_or_none-atomic-execution
    steps:
      - *findFunction
      - *findNoComment
      - *noComment
      # The last item can only fail in this way if the first was made.
      - call: batch.execute
        args:
          transaction_mode: all_or_none
          items:
            - *create
            - { id: read-back, method: comment.get, arguments: *place }
            - &again
              id: again
              method: comment.create
              arguments: { resource: { address: "${entry}", type: repeatable, text: a second one } }
        expect:
          result: { flagged: true, at: { status: 409, code: batch_rolled_back }, contains: [again, comment_exists] }
      - *noComment

  - id: ghidra-bridge/batch/per-item
    title: per_item keeps a write when a later item fails
    cites:
      - https://github.com/ByteLandTechnology/ghidra-bridge/blob/9beec7f6/docs/batch-and-transactions.md#2-per_item-best-effort-execution
    steps:
      - *findFunction
      - *findNoComment
      - *noComment
      - call: batch.execute
        args: { items: [*create, *again] }
        expect: { result: { json: { items: [{ id: create, result: {} }, { id: again, error: { status: 409 } }] } } }
      - { call: comment.get, args: *place, expect: { result: { at: { text: left by ghidra-harness } } } }
      - { call: comment.delete, args: *place, expect: { result: { flagged: false } } }
      - *noComment
