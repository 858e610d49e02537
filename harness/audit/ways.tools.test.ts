import { expect, test } from "vitest";
import { commandsFittingRules, shellWays } from "./ways.ts";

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

test("a rule is found after an empty or a long string, and after many other rules", () => {
  const allow = Array.from({ length: 30 }, (_, index) => `Bash(curl -m ${index + 1}:*)`);
  for (const before of ["", "x".repeat(400)]) {
    const tried = shellWays(JSON.stringify({ before, allow }), false).map(([[{ title }]]) => title);
    expect(tried.filter((title) => title.startsWith("curl -m"))).toHaveLength(30);
  }
});

test.for(["npm run test:*", "git status", "python3 tool.py *", "curl:*", "curl x; rm y *"])(
  "%s gets no command",
  (rule) => {
    expect(commandsFittingRules(JSON.stringify(`Bash(${rule})`))).toEqual([]);
  },
);
