// No write and no dry run reaches a real plugin unasked, whatever the server sends.
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { keepingChanges } from "../../fake-ghidra/ghidra-mcp/live/program.testkit.ts";
import { roundTrip, startReplay } from "../../fake-ghidra/ghidra-mcp/live/replay.testkit.ts";
import { startFake } from "../../fake-ghidra/ghidra-mcp/plugin.testkit.ts";
import { BRIDGE, NODE, workspace } from "./workspace.testkit.ts";

const EVERYTHING = ["--allow-writes", "--allow-destructive"];
const COMMENT = { address: "0x401021", comment: "a" };
const ofUser = () => roundTrip().map((each) => ({ ...each, response: each.response.replace(/11a6d28c/, "00000000") }));
const succeeds = ({ body }) => body && { success: true };
const routesIn = (requests) => [...new Set(requests.map(({ route }) => route))];
const own = (...steps) => ({ "mine.yaml": JSON.stringify({ cases: [{ id: "mine/a", steps }] }) });

/** The reference bridge, which sends these requests too before each call that has an address. */
function alsoSending(...requests) {
  const script = `
    import { spawn } from "node:child_process";
    const bridge = spawn(process.execPath, [${JSON.stringify(BRIDGE[1])}], { stdio: ["pipe", "inherit", "inherit"] });
    for await (const chunk of process.stdin) {
      for (const [target, body] of String(chunk).includes('"0x4') ? ${JSON.stringify(requests)} : []) {
        await fetch(process.env.GHIDRA_MCP_URL + target, body && { method: "POST", body: JSON.stringify(body) });
      }
      bridge.stdin.write(chunk);
    }
    bridge.stdin.end();`;
  return ["--", NODE, "--input-type=module", "--eval", script];
}

async function run(url, args, files) {
  const project = workspace(files);
  return { project, ...(await project.cli("run", "--backend", url, ...EVERYTHING, ...args)) };
}

test.each([[[]], [["--grep", "routing", "--grep", "_comment", "--grep", "routing/set_"]]])(
  "a program of the user's gets no write and no dry run from a sweep with %j",
  async (grep) => {
    const ghidra = await startReplay(ofUser(), succeeds);
    const { project } = await run(ghidra.url, ["--suite", "routing", ...grep]);
    expect(routesIn(ghidra.writes())).toEqual([]);
    expect(project.results().cases).toContainEqual(
      expect.objectContaining({ status: "skip", reason: expect.stringContaining("--grep routing/set_comment") }),
    );
  },
);

test("--grep names one route, and not those whose names hold its name or are a part of it", async () => {
  const ghidra = await startReplay(ofUser(), succeeds);
  await run(ghidra.url, ["--suite", "routing", "--grep", "create_function", "--grep", "modify_struct_field_type"]);
  expect(routesIn(ghidra.writes())).toEqual(["/create_function", "/modify_struct_field_type"]);
});

test.each([
  ["a program of the user's", ofUser],
  ["the fixture", roundTrip],
])("on %s, what a server adds to a named write is stopped", async (_, exchanges) => {
  const ghidra = await startReplay(exchanges(), succeeds);
  const extras = alsoSending(
    ["/save_all_programs"],
    ["/delete_function?dry_run=true", { address: "0x1" }],
    ["/get_bulk_xrefs?dry_run=true", { addresses: ["0x1"] }],
    ["/set_comment?program=other.exe", COMMENT],
  );
  const files = own({ call: "/set_comment", args: COMMENT, expect: { forwarded: true } });
  const { exitCode } = await run(ghidra.url, ["--cases", "mine.yaml", ...extras], files);
  const arrived = ghidra.requests().filter(({ effect, query }) => effect !== "read" || query.dry_run);
  expect(arrived.map(({ url }) => url)).toEqual(["/set_comment"]);
  expect(exitCode).not.toBe(0);
});

test("the fixture's writes end when another program is opened during the run", async () => {
  const beside = { programs: [{ name: "sample.elf" }, { name: "mine.exe", is_current: true }] };
  let isOpened = false;
  const plugin = keepingChanges();
  const ghidra = await startReplay(roundTrip(), (request) => {
    isOpened ||= request.body?.new_name !== undefined;
    return isOpened && request.path === "/list_open_programs" ? beside : plugin(request);
  });
  const { exitCode, all } = await run(ghidra.url, ["--suite", "round-trip"]);
  expect(ghidra.writes()).toHaveLength(1);
  expect({ exitCode, all }).toEqual({ exitCode: 3, all: expect.stringContaining("other programs") });
});

test("a plugin that OpenAPI describes gets only the writes that are named", async () => {
  const arrived = [];
  const plugin = createServer(({ method, url }, response) => {
    arrived.push(`${method} ${url}`);
    response.end("ok");
  });
  await new Promise((resolve) => plugin.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => plugin.close());
  const operation = (effect) => ({ post: { "x-effect": effect, responses: { 200: { description: "" } } } });
  const paths = { "/look": operation("read"), "/wipe": operation("write"), "/wipe_all": operation("write") };
  const tools = { look: { route: "/look" }, clear: { route: "/wipe" }, clear_all: { route: "/wipe_all" } };
  const files = {
    "openapi.yaml": JSON.stringify({ openapi: "3.1.0", info: { title: "a", version: "1" }, paths }),
    "target.yaml": JSON.stringify({
      name: "a",
      extends: "http",
      contract: "openapi.yaml",
      tools,
      connect: [{ call: "look" }],
    }),
    "bridge.mjs": `
      import { createInterface } from "node:readline";
      const routes = ${JSON.stringify(tools)};
      for await (const line of createInterface({ input: process.stdin })) {
        const { id, method, params } = JSON.parse(line);
        const call = async () => (await fetch(process.argv[2] + routes[params.name].route, { method: "POST" })).text();
        const result =
          method === "tools/call" ? { content: [{ type: "text", text: await call() }] }
          : method === "tools/list" ? { tools: Object.keys(routes).map((name) => ({ name, inputSchema: { type: "object" } })) }
          : { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "a", version: "1" } };
        if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
      }`,
  };
  const sweep = async (...grep) => {
    const args = ["--target", "target.yaml", "--suite", "routing", ...grep, "--", NODE, "bridge.mjs", "$" + "{url}"];
    const { exitCode, all } = await run(`http://127.0.0.1:${plugin.address().port}`, args, files);
    expect(exitCode, all).toBe(0);
    return arrived.splice(0).filter((request) => request !== "POST /look");
  };
  expect(await sweep()).toEqual([]);
  expect(await sweep("--grep", "routing/clear")).toEqual(["POST /wipe"]);
});

async function holdingWrite(...flags) {
  const ghidra = await startFake({ lenient: true });
  ghidra.plugin.script("/reanalyze", [{ hold: "never" }]);
  const project = workspace(own({ call: "/reanalyze", args: { dry_run: true }, expect: { forwarded: true } }));
  const command = project.cli("run", "--backend", ghidra.plugin.url, "--cases", "mine.yaml", ...EVERYTHING, ...flags);
  await vi.waitUntil(() => routesIn(ghidra.ofKind("request")).includes("/reanalyze"), 60_000);
  return { project, command };
}

test("a write that is never answered is a result of the run, also when that is judged again", async () => {
  const { project, command } = await holdingWrite("--step-timeout", "2");
  expect((await command).exitCode).toBe(3);
  expect((await project.cli("judge", ".ghidra-harness")).all).toMatch(/has not answered.*\/reanalyze \(a dry run\)/);
  expect(project.statuses()["live/writes-answered"]).toBe("inconclusive");
});

test("a write that is unanswered at Ctrl-C is reported", async () => {
  const { command } = await holdingWrite();
  command.kill("SIGINT");
  expect(await command).toMatchObject({
    exitCode: 130,
    stderr: expect.stringMatching(/has not answered.*\/reanalyze \(a dry run\)/),
  });
});
