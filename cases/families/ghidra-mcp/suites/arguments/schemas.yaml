# yaml-language-server: $schema=../../../../schemas/case.json
format: 1
defaults: { needs: [schema-tools], shared: true }
cases:
  - id: arguments/schema/awkward-paths
    title: Nested, dotted, upper-case, long and clashing paths get valid names that reach the right route
    backends: &awkward
      main:
        only: [$other-read]
        add:
          # Each route of a clash has a parameter of its own, by which its tool is known whatever it is named.
          - path: /pair/one
            method: POST
            params: [{ name: nested, type: string, source: body, required: false, default: none }]
          - path: /pair_one
            method: POST
            params: [{ name: flat, type: string, source: body, required: false, default: none }]
          - { path: /Mixed.Case, method: GET, effect: read }
          - path: /long_0123456789_0123456789_0123456789_0123456789_0123456789_0123456789_a
            method: POST
            params: [{ name: first, type: string, source: body, required: false, default: none }]
          - path: /long_0123456789_0123456789_0123456789_0123456789_0123456789_0123456789_b
            method: POST
            params: [{ name: second, type: string, source: body, required: false, default: none }]
          - path: /keywords
            method: GET
            effect: read
            params:
              - { name: from, type: string, source: query, required: true }
              - { name: a-b, type: string, source: query, required: true }
          - path: /own_words
            method: POST
            params:
              - { name: note, type: string, source: body, required: false, default: none }
              - { name: endpoint, type: string, source: body, required: true }
              - { name: method, type: string, source: query, required: true }
              - { name: params, type: string, source: body, required: true }
              - { name: constructor, type: string, source: body, required: false }
          - path: /merge
            method: POST
            params: [{ name: dry_run, type: boolean, source: body, required: false, default: "false" }]
          - { path: /zz_after, method: GET, effect: read }
      pathless: &next { replaces: main, stopped: true, only: [$read], rawEntries: [{ method: GET, params: [] }] }
      nameless: { <<: *next, rawEntries: [{ path: /???, method: GET, params: [] }] }
    steps:
      - { rpc: tools/list, expect: { tools: { rules: [names] } } }
      - { call: /pair/one, expect: &arrives { forwarded: true, result: { intact: true } } }
      - { call: /pair_one, expect: *arrives }
      - { call: /Mixed.Case, expect: *arrives }
      - { call: /long_0123456789_0123456789_0123456789_0123456789_0123456789_0123456789_a, expect: *arrives }
      - { call: /long_0123456789_0123456789_0123456789_0123456789_0123456789_0123456789_b, expect: *arrives }
  - id: arguments/schema/own-words
    title: Parameters named like a bridge's own variables, with an optional one first, arrive
    backends: *awkward
    steps: [{ call: /own_words, args: { endpoint: /x, method: DELETE, params: p }, expect: *arrives }]
  - id: arguments/schema/keywords
    title: A parameter whose name is no identifier does not cost its tool
    # No route of the plugin has such a parameter today.
    level: should
    backends: *awkward
    steps: [{ call: /keywords, args: { from: a, a-b: b }, expect: *arrives }]
  - id: arguments/schema/declares-dry-run
    title: A route that declares dry_run itself registers, and its flag travels where it says
    covers: [dry-run-name-collision, ghidra-mcp#187]
    backends: *awkward
    steps:
      - { rpc: tools/list, expect: { tools: { include: [/merge, /zz_after] } } }
      - { call: /merge, args: { dry_run: true }, expect: *arrives }

  - id: arguments/schema/entry-without-path
    title: An entry with no path costs only that entry
    level: should # The plugin serves no such entry.
    needs: [instances]
    backends: *awkward
    steps:
      - stop: main
      - start: pathless
      - &connect { call: connect_instance, args: { project: sample } }
      - { call: $read, expect: *arrives }
  - id: arguments/schema/entry-without-name
    title: An entry whose path gives no tool name costs only that entry
    level: should
    needs: [instances]
    backends: *awkward
    # The first connect takes away the tool that the case before has left.
    steps: [*connect, { stop: main }, { start: nameless }, *connect, { call: $read, expect: *arrives }]

  - id: arguments/schema/aliases
    title: An argument under an alias that the schema publishes arrives, or is refused
    covers: [ghidra-mcp#470]
    backends: &published
      main:
        only: []
        add:
          - path: /find_things
            method: GET
            effect: read
            read_only: true
            params:
              - { name: function, type: string, source: query, required: true, aliases: [name] }
              - { name: pattern, type: string, source: query, required: false, default: "", aliases: [filter] }
          - path: /explained
            method: GET
            effect: read
            description: &long >-
              Note 1 on the route says one more thing that a model has to know before it makes this call.
              Note 2 on the route says one more thing that a model has to know before it makes this call.
              Note 3 on the route says one more thing that a model has to know before it makes this call.
              Note 4 on the route says one more thing that a model has to know before it makes this call.
              Note 5 on the route says one more thing that a model has to know before it makes this call.
              Note 6 on the route says one more thing that a model has to know before it makes this call.
              Note 7 on the route says one more thing that a model has to know before it makes this call.
              Note 8 on the route says one more thing that a model has to know before it makes this call.
              Note 9 on the route says one more thing that a model has to know before it makes this call.
              Note 10 on the route says one more thing that a model has to know before it makes this call.
              Note 11 on the route says one more thing that a model has to know before it makes this call.
              Note 12 on the route says one more thing that a model has to know before it makes this call.
              The last note matters most: nothing that this call does to a program can be undone.
            params: [{ name: how, type: string, source: query, required: true, description: *long }]
    steps:
      - { call: /find_things, args: { function: a }, expect: *arrives }
      # By its name, the tool gets the arguments just as they are written.
      - { call: find_things, args: { function: b, filter: c }, expect: { forwarded: true, orRefused: true } }
  - id: arguments/schema/required-alias
    title: A required argument may be given under an alias that the schema publishes
    covers: [ghidra-mcp#470]
    level: should # A refusal does no harm but a second call.
    backends: *published
    steps: [{ call: find_things, args: { name: d }, expect: *arrives }]
  - id: arguments/schema/long-descriptions
    title: A long description of a route or a parameter is kept to its end
    backends: *published
    steps: [{ rpc: tools/list, expect: { tools: { include: [/explained], rules: [descriptions] } } }]
