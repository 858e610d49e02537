# yaml-language-server: $schema=../../schemas/case.json
format: 1
defaults: { shared: true }
cases:
  - id: arguments/url-slash
    title: The plugin's URL works with and without a final slash
    needs: [given-url]
    shared: false
    backends: { main: { otherSlash: true, only: [] } }
    steps: [{ call: $read, expect: { forwarded: true } }]
  - id: arguments/empty/optional
    title: Optional strings filled with "" act as if they were left out
    covers: [opencode#33341]
    steps:
      - &arrives
        call: $write
        args: { $optional: "" }
        ifOffered: true
        expect: &whole { forwarded: true, result: { intact: true } }
      - { <<: *arrives, call: $search, args: { $optional: "" } }
  - id: arguments/null
    title: Null for an optional argument is left out or refused, and never sent as text
    steps:
      - { <<: *arrives, call: $write, args: {} }
      - &arrivesOrRefused
        call: $write
        args: { $optional: null }
        ifOffered: true
        expect: { forwarded: true, orRefused: true }
      - { <<: *arrives, call: $page, args: {} }
      - { <<: *arrivesOrRefused, call: $page, args: { $numbers: null } }
  - id: arguments/zero
    title: Zero and negative numbers arrive, or are refused
    steps:
      - &number {
          <<: *arrives,
          call: $page,
          args: { $numbers: 0 },
          expect: &unlessRefused { <<: *whole, orRefused: true },
        }
      # A tool may keep a number within what makes sense.
      - { <<: *number, args: { $numbers: -1 }, level: should }
      - { <<: *number, call: $filter }
      - { <<: *arrives, call: $page, args: {} }
  - id: arguments/false
    title: False arrives, in the body and in the query
    steps:
      - { <<: *arrives, call: $toggle, args: { $flag: false } }
      - { <<: *arrives, call: $filter, args: { $flags: false } }
  - id: arguments/defaults-echoed
    title: A call that repeats the tool's own defaults is accepted
    steps:
      - { call: $filter, defaults: true, ifOffered: true, expect: { requests: [{ route: $filter }] } }
      - { <<: *arrives, call: $page, args: {}, defaults: true }
  - id: arguments/missing-required
    title: A write that lacks a required boolean is refused, since the plugin would take it as false
    steps:
      - { <<: *arrives, call: $toggle, args: { $flag: true } }
      - { call: $toggle, omit: $flag, expect: { never: [$toggle], result: { error: true } } }
  - id: arguments/wrong-type
    title: A value of the wrong type is refused, or sent in a form that the plugin reads rightly
    steps:
      - { <<: *arrives, call: $page, args: { $numbers: 5 } }
      - { <<: *arrivesOrRefused, call: $page, args: { $numbers: "5" } }
      - { <<: *arrivesOrRefused, call: $page, args: { $numbers: 2.5 } }
      - { <<: *arrives, call: $comment, args: { $text: plain } }
      - { <<: *arrivesOrRefused, call: $comment, args: { $text: 42 } }
  - id: arguments/flag-as-text
    title: A flag that a model wrote as text is refused or keeps its meaning
    steps:
      - { <<: *arrives, call: $toggle, args: { $flag: true } }
      - { <<: *arrivesOrRefused, call: $toggle, args: { $flag: "false" } }
      - { <<: *arrivesOrRefused, call: $toggle, args: { $flag: "true" } }

  - id: arguments/text/looks-like-json
    title: Text that looks like JSON stays text, although some MCP libraries parse it before they check its type
    steps:
      - { <<: *arrives, call: $comment, args: { $text: '{"a": [1]}' } }
      - { <<: *arrives, call: $comment, args: { $text: "null" } }
      - { <<: *arrives, call: $documenter, args: { plate_comment: "[1]" } }
  - id: arguments/text/optional-like-json
    title: Optional text that looks like JSON stays text
    level: should
    steps:
      - { <<: *arrives, call: $search, args: { $optional: "[1]" } }
  - id: arguments/text/unicode
    title: Unicode arrives and comes back, in the body and in the query
    steps:
      - <<: *arrives
        call: $comment
        args: { $text: "café 日本 😀 \u2028" }
        replies: [{ json: { status: success, message: "café 日本 😀" } }]
      - { <<: *arrives, call: $search, args: { $text: "café 日本 😀" } }
  - id: arguments/text/reserved-in-body
    title: Quotes, backslashes, line ends and outer spaces arrive in the body
    steps:
      - { <<: *arrives, call: $comment, args: { $text: " \"a\" \\n\r\n\t<b>&x=1+2% " } }
  - id: arguments/text/reserved-in-query
    title: Characters that mean something in a URL arrive in the query, or are refused
    backends: { main: { server: headless } } # The GUI of ghidra-mcp decodes twice, which has a case of its own.
    steps:
      - &signs { <<: *arrives, call: $search, args: { $text: "a+b c&d=e" }, expect: *unlessRefused }
      - { <<: *signs, args: { $text: "100% %41 #?/|[]" } }
      - { <<: *signs, call: $write, args: { $optional: "lib c++&=.so" } }
      - { <<: *arrives, call: $search, args: { $text: plain } }
      - { <<: *arrives, call: $write, args: {} }
