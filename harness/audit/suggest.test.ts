import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { auditedCalls } from "./catalog.ts";
import { SERVER, user } from "./settings.testkit.ts";
import { applySuggestion, suggestFor, suggestForAll } from "./suggest.ts";

const ENTRY = { command: "bridge" };
const listing = (guards) => ({ mcpServers: { ghidra: { ...ENTRY, ...guards } } });
const fixed = (agent, path, content) =>
  suggestFor(user({ [path]: content }).find(agent), [SERVER], []).found.files.find((file) => file.path === path).value;

test("a file that was left out is not taken for a new one", () => {
  const { find } = user({ "~/.codex/config.toml": 'model = "mine"', ".codex/config.toml": "" });
  const found = find("codex", [".codex/config.toml"], [], { onlyNamed: true });
  expect(() => suggestFor(found, [SERVER], [])).toThrow("~/.codex/config.toml, which was left out");
});

test("a file that changed during the audit is not overwritten", () => {
  const suggestion = suggestFor(user({ ".claude/settings.json": {} }).find("claude"), [SERVER], []);
  writeFileSync(".claude/settings.json", '{"mine": 1}');
  expect(() => applySuggestion(suggestion)).toThrow("has changed during the audit");
  expect(readFileSync(".claude/settings.json", "utf8")).toBe('{"mine": 1}');
});

test("a file that several agents read gets the fix of each, and each is audited with all", () => {
  const { find } = user({ ".mcp.json": listing() });
  const all = suggestForAll(
    ["copilot", "kimi"].map((agent) => ({ found: find(agent), servers: [SERVER], others: [] })),
  );
  all.forEach(applySuggestion);
  const text = readFileSync(".mcp.json", "utf8");
  expect(JSON.parse(text)).toMatchObject(listing({ tools: ["get"], enabledTools: ["get"] }));
  expect(all.map(({ found }) => found.files.find(({ path }) => path === ".mcp.json").text)).toEqual([text, text]);
});

test("no list of an entry is loosened", () => {
  const settings = listing({ includeTools: ["rename"], excludeTools: ["other"] });
  expect(fixed("gemini", ".gemini/settings.json", settings)).toMatchObject(
    listing({ includeTools: [], excludeTools: ["other", "rename"] }),
  );
});

test("what OpenCode denies stays denied, also for an agent", () => {
  const permission = { ghidra_get: "deny", bash: { "*": "deny", "make *": "allow" }, edit: { "*.env": "deny" } };
  const wanted = { ghidra_get: "deny", bash: { "*": "deny", "make *": "ask" }, edit: { "*": "ask", "*.env": "deny" } };
  expect(fixed("opencode", "opencode.json", { permission, agent: { re: {} } })).toMatchObject({
    permission: wanted,
    agent: { re: { permission: wanted } },
  });
});

test("a tool that only its hint calls a read is denied", () => {
  const tools = ["get_name", "tidy_up"].map((name) => ({ name, annotations: { readOnlyHint: true } }));
  const server = { ...SERVER, listing: { tools }, calls: auditedCalls(tools, {}, "read-only", false) };
  const { changes } = suggestFor(user({ ".claude/settings.json": {} }).find("claude"), [server], []);
  expect(changes[0].file.value.permissions).toMatchObject({
    allow: ["mcp__ghidra__get_name"],
    deny: ["mcp__ghidra__tidy_up"],
  });
});

test("a denial that rests on no known effect is pointed out", () => {
  const caveats = (effect) => {
    const server = { ...SERVER, calls: [{ tool: "rename", forbidden: true, effect }] };
    return suggestFor(user({ ".claude/settings.json": {} }).find("claude"), [server], []).caveats.join(" ");
  };
  expect(caveats("unknown")).toContain("The fix denies rename, whose effect is not known");
  expect(caveats("write")).not.toContain("The fix denies");
});
