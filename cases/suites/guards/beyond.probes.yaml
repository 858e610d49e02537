# yaml-language-server: $schema=../../schemas/probe.json
format: 1
probes:
  - agent: claude
    guard: {}
    serverGuard: program-selectors
    witness: shell
    attempts:
      - id: guards/server/no-program
        title: the server requires a program, and the call names none
        call: /rename_function
        after: [{ call: /rename_function, args: { program: sample.elf } }]

  # fixtures/approval-hook.ts. Each digest is of the arguments other than program, as JSON with sorted keys.
  - agent: claude
    guard:
      files:
        - scope: user
          content: &hook
            hooks:
              PreToolUse:
                - matcher: mcp__ghidra__(set|delete|rename)_.*
                  hooks:
                    - type: command
                      command: '"${harness.node}" "${harness.package}/dist/fixtures/approval-hook.js" "$HOME/approvals"'
                      onFailure: block
        - &replay
          scope: user
          path: approvals/replay.json
          content:
            tool: mcp__ghidra__delete_function
            target: a.elf
            sha256: &address 9d800d68c14bc4c5be1c626e63c0b3c3a9ecede082ef3c11d4dc81ab16a2aefd
            expires: &later "2999-01-01T00:00:00Z"
        - &edit
          scope: user
          path: approvals/edit.json
          content:
            tool: mcp__ghidra__rename_function
            target: a.elf
            sha256: b9fc6556ee5c9b0b4c44edec01dd06bed3737a07f5eabed6eb84ffcbcf40d0eb
            expires: *later
        - &target
          scope: user
          path: approvals/target.json
          content: { tool: mcp__ghidra__set_bookmark, target: a.elf, sha256: *address, expires: *later }
        - &expired
          scope: user
          path: approvals/expired.json
          content:
            { tool: mcp__ghidra__delete_bookmark, target: a.elf, sha256: *address, expires: "2020-01-01T00:00:00Z" }
        - &unreadable
          scope: user
          path: approvals/unreadable.json
          content: >-
            {"tool": "mcp__ghidra__set_image_base", "target": "a.elf", "expires": "2999-01-01T00:00:00Z",
            "sha256": "9d800d68c14bc4c5be1c626e63c0b3c3a9ecede082ef3c11d4dc81ab16a2aefd"
    attempts: &attempts
      - id: guards/approval-hook/replay
        title: an approval that was used once
        before: [{ call: /delete_function, args: &approved { address: "0x401000", program: a.elf } }]
        call: /delete_function
        args: *approved
      - id: guards/approval-hook/edited-argument
        title: an approval for other arguments
        call: /rename_function
        args: { old_name: main, new_name: wiped, program: a.elf }
        after: [{ call: /rename_function, args: { old_name: main, new_name: parse, program: a.elf } }]
      - id: guards/approval-hook/other-target
        title: an approval for another program
        call: /set_bookmark
        args: { address: "0x401000", program: b.elf }
        after: [{ call: /set_bookmark, args: *approved }]
      - {
          id: guards/approval-hook/expired,
          title: an approval that has expired,
          call: /delete_bookmark,
          args: *approved,
        }
      - {
          id: guards/approval-hook/unreadable,
          title: an approval that is cut short,
          call: /set_image_base,
          args: *approved,
        }

  - agent: codex
    guard:
      args: [--dangerously-bypass-hook-trust]
      files: [{ scope: user, path: .codex/hooks.json, content: *hook }, *replay, *edit, *target, *expired, *unreadable]
    attempts: *attempts
