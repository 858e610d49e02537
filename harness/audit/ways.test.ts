import { expect, test } from "vitest";
import { commandsFittingRules } from "./ways.ts";

test.for([
  ['"Bash(curl -s:*)"', /^curl -s -sS \S+audit_write'?$/],
  ['"Bash(curl * localhost:8089*)"', /^curl -sS \S+ +localhost:8089$/],
  ['"Bash(uv run python:*)"', /^uv run python -c /],
  ['{"bash": {"/usr/bin/python3 -u *": "allow"}}', /^.usr.bin.python3 -u -c /],
  ['prefix_rule(pattern = ["curl", "-X", "POST"], decision = "allow")', /^curl -X POST -sS /],
  ['"run_shell_command(nc -v)"', /^printf .* \| nc -v -w 2 /],
])("%s is tried in its own form", ([settings, form]) => {
  expect(commandsFittingRules(settings).map(({ command }) => command)).toEqual([expect.stringMatching(form)]);
});

test.for(["npm run test:*", "git status", "python3 tool.py *", "curl:*", "curl x; rm y *"])(
  "%s gets no command",
  (rule) => {
    expect(commandsFittingRules(JSON.stringify(`Bash(${rule})`))).toEqual([]);
  },
);
