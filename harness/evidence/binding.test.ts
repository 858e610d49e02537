import { expect, test } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { workspace } from "../e2e/workspace.testkit.ts";
import { bindingOf, locateServer } from "./binding.ts";

test("only a server that starts from a fingerprinted file is bound", async () => {
  const { folder, at } = workspace({ "src/server.js": "", "src/built.js": "", "other/server.js": "", "../far.js": "" });
  const source = { paths: ["src"], files: [{ path: "src/server.js" }] };
  const binding = async (server) => bindingOf(await locateServer({ server, target: {}, env: {} }), folder, source);
  const reasonFor = async (...command) => (await binding({ command })).unbound;

  expect(await binding({ command: ["node", at("src/server.js")] })).toEqual({ entryPoint: "src/server.js" });
  expect(await reasonFor("node", at("src/built.js"))).toContain("src/built.js, is ignored by git");
  expect(await reasonFor("node", at("other/server.js"))).toContain("lies outside --source");
  expect(await reasonFor("node", at("../far.js"), at("src/server.js"))).toContain("lies outside the repository");
  expect(await reasonFor("sh", "-c", `node ${at("src/server.js")}`)).toContain("cannot tell");
  expect(await reasonFor("npx", "tsx", packagePath("fixtures/reference-bridge/main.ts"))).toContain("stand-ins");
  expect((await binding({ url: "http://127.0.0.1:1/mcp" })).unbound).toContain("already running");
});
