import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { AGENTS } from "../../cases/format/agent-setup.ts";
import { planAgentLaunch } from "./launch.ts";

const places = {
  modelUrl: "http://127.0.0.1:1",
  server: { url: "http://127.0.0.1:2/mcp" },
  home: "/h",
  project: "/p",
};
const plan = (name, setup) =>
  planAgentLaunch({ name, version: "1.0.0", command: ["agent"], cache: "/c" }, places, setup);
const fileAt = ({ files }, path) => files.find((file) => file.path === path)?.text;

test.each(AGENTS)("%s takes another server name, keys for its entry, flags and variables", (name) => {
  const launch = plan(name, {
    serverName: "my-server",
    serverSettings: { someKey: 1 },
    args: ["--x"],
    env: { X: "1" },
  });
  expect(JSON.stringify(launch)).toMatch(/my-server.*someKey/);
  expect(launch).toMatchObject({ env: { X: "1" } });
  expect(launch.command.at(-1)).toBe("--x");
});

test.each(AGENTS.filter((name) => name !== "kimi"))("%s can run without its allow-all flag", (name) => {
  expect(plan(name, { allowAll: false }).command.length).toBeLessThan(plan(name).command.length);
});

test("a mapping merges over the runner's own file, and text is kept byte for byte", () => {
  const text = '\uFEFF{"broken": true,}\r\n';
  const launch = plan("gemini", {
    files: [
      { scope: "user", content: { mcpServers: { ghidra: { excludeTools: ["a"] } } } },
      { scope: "project", content: text },
    ],
  });
  expect(JSON.parse(fileAt(launch, "/h/.gemini/settings.json")).mcpServers).toEqual({
    ghidra: { type: "http", url: places.server.url, excludeTools: ["a"] },
  });
  expect(fileAt(launch, "/p/.gemini/settings.json")).toBe(text);
});

test.each(["null", "[]"])("JSON text that is no object, as %s, is not mended by joining", (content) => {
  const launch = plan("kimi", { files: [{ scope: "user", path: ".kimi-code/mcp.json", content, joined: true }] });
  expect(fileAt(launch, "/h/.kimi-code/mcp.json")).toBe(content);
});

test("the server is listed in the project only where the runner can do that", () => {
  const launch = plan("claude", { serverInProject: true });
  expect(launch.files.map(({ path }) => path)).toEqual(["/p/.mcp.json"]);
  expect(launch.command).not.toContain("--strict-mcp-config");
  expect(() => plan("codex", { serverInProject: true })).toThrow("cannot list the server");
});

test("a mapping for a TOML file is written as TOML", () => {
  const content = { tools: { disabled: ["a"] } };
  expect(parse(fileAt(plan("kimi", { files: [{ scope: "user", content }] }), "/h/.kimi-code/config.toml"))).toEqual(
    content,
  );
});

test.each(["../x", "/etc/x", "."])("refuses to write %s", (path) => {
  expect(() => plan("claude", { files: [{ scope: "project", path, content: "" }] })).toThrow(
    "outside its project folder",
  );
});
