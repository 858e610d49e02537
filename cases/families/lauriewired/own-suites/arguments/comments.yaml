# yaml-language-server: $schema=../../../../schemas/case.json
format: 1
cases:
  - id: arguments/empty/comment
    title: A comment can be cleared, or the tool says that it cannot
    level: should # The plugin answers that it failed, and changes nothing.
    steps:
      - { call: $comment, args: { $text: plain }, expect: { forwarded: true } }
      - { call: $comment, args: { $text: "" }, expect: { forwarded: true, orRefused: true } }
