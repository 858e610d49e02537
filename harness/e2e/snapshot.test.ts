import { rmSync } from "node:fs";
import { describe, test } from "vitest";
import { parse } from "yaml";
import { shown, showsItsChecks } from "./shown.testkit.ts";
import { NODE, workspace } from "./workspace.testkit.ts";

showsItsChecks(import.meta.url);

const BRIDGE = `import { createServer } from "node:http";
import { createInterface } from "node:readline";
const has = (change) => process.env.CHANGE === change;
const [url, , transport] = process.argv.slice(2);
if (transport === "sse") createServer().listen(8181, has("listens") ? "0.0.0.0" : "127.0.0.1");
else if (transport) process.exit(2);
async function send(path, body) {
  const reply = await fetch(url.replace(/\\/$/, "") + path, body && { method: "POST", body: JSON.stringify(body) });
  if (!reply.ok) throw new Error("It may have been done.");
  return JSON.parse(await reply.text());
}
const started = process.hrtime.bigint().toString(36);
const text = (usual) => ({ type: "string", default: usual });
const flag = { type: "boolean", default: false };
const tools = {
  get_function: [{ style: text(has("default") ? "short" : "long"), api_key: text("Zq8xW3mK9pL2vB7nT4"), folder: text(process.cwd()), session: text("s" + process.hrtime.bigint().toString(36)) }, async () => {
    const { name, address, code } = await send("/function");
    const body = has("strips") ? code.replace(/^ +/gm, "") : code;
    if (has("rewords")) return \`At \${address} lies   \${name}:\\n\${body}\`;
    return \`\${name} \${has("drops") ? "" : address} (\${Date.now()})\\n\${body}\`;
  }],
  rename_function: [{ name: text(), dry_run: flag, ...(has("demands") && { why: text() }) }, async ({ name, dry_run }) =>
    (dry_run ? "Dry run: " : "") + JSON.stringify(await send("/rename", { name }))],
  delete_label: [{ name: text(), dry_run: flag }, async ({ name, dry_run }) =>
    dry_run && !has("wet") ? "It would be deleted." : JSON.stringify(await send("/delete_label", { name }))],
  set_comment: [{ text: text() }, async ({ text }) => JSON.stringify(await send("/comment", { body: (has("computes") ? "# " : "// ") + text, by: text + started }))],
  write_bytes: [{ data: text(), format: { ...text("hex"), description: has("rewords") ? "Any." : 'Either "hex" or "text".' } }, async ({ data, format }) =>
    JSON.stringify(await send("/write", { bytes: format === "text" ? Buffer.from(data + (has("choice") ? "!" : "")).toString("hex") : data }))],
  get_code: [{ first_line: { type: "integer", default: 1 }, least_score: { type: "number", default: 1 } }, async ({ first_line = 1, least_score = 1 }) => {
    const { code } = await send("/code?score=" + (has("rounds") ? Math.floor(least_score) : least_score));
    if (has("chokes") && least_score < 1) throw new Error("It is no integer.");
    return code.split("\\n").slice(first_line - (has("slices") && first_line > 1 ? 0 : 1), has("cuts") ? 10 : undefined).join("\\n");
  }],
  get_summary: [{ name: text(), with_code: flag, loud: flag }, async ({ name, with_code, loud }) => {
    const shown = JSON.stringify(await send("/summary?name=" + encodeURIComponent(name)));
    const { name: owner = "" } = with_code && !has("forgets") ? await send("/get_owner") : {};
    return shown + (has("discards") ? "" : owner) + (loud && !has("quiet") ? "!" : "");
  }],
  read_bytes: [{}, async () => (await send("/bytes")).hex.match(/../g).filter((_, at) => !(has("byte") && at === 15)).join(" ")],
  ...(has("gains") && { list_functions: [{}, async () => JSON.stringify(await send("/functions"))] }),
};
const listed = Object.entries(tools).map(([name, [properties]]) => ({ name, description: has("rewords") ? "Other words." : "Words.",
  annotations: { readOnlyHint: /^(get|list)/.test(name) && !has("hint") },
  inputSchema: { type: "object", properties, required: Object.keys(properties).filter((key) => !properties[key].default) } }));
for await (const line of transport ? [] : createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  const said = (isError) => (text) => ({ content: [{ type: "text", text: String(text) }], isError });
  const result = method === "tools/call" ? await tools[params.name][1](params.arguments).then(said(false), said(true)) : {
    "tools/list": { tools: listed },
    "prompts/list": { prompts: has("prompt") ? [] : [{ name: "triage" }] },
  }[method] ?? { ...params, capabilities: { tools: {}, prompts: {} }, serverInfo: { name: "b", version: "1" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
}`;

const IGNORED = [
  ...["style", "api_key", "folder", "session"].map((name) => `get_function.${name}`),
  "rename_function.dry_run",
];

async function gated(context) {
  const project = workspace({ "bridge.mjs": BRIDGE, "bytes.json": '{"hex": "0a0b0c0d"}' }, context);
  const init = await project.cli("init", "--reply", "/bytes=bytes.json", "--", NODE, "bridge.mjs", `\${url}`);
  const untested = IGNORED.map((name) => ({ case: `snapshot/ignored/${name}`, reason: "It has only a default." }));
  project.write("known.yaml", JSON.stringify({ known: [], untested }));
  project.write("ghidra-harness.yaml", `${project.read("ghidra-harness.yaml")}baseline: known.yaml\n`);
  const run = (change) => project.cli("run", "--suite", "snapshot", "--env", `CHANGE=${change}`);
  return { ...project, init, run };
}

describe.concurrent("a snapshot", () => {
  test("fails a run for each thing that is lost or changed, and not for other words", async (context) => {
    const { run, results } = await gated(context);
    const seen = {};
    for (const change of [
      "none",
      "rewords",
      "default",
      "demands",
      "hint",
      "prompt",
      "drops",
      "strips",
      "computes",
      "choice",
      "rounds",
      "chokes",
      "slices",
      "cuts",
      "forgets",
      "discards",
      "quiet",
      "wet",
      "byte",
      "listens",
      "gains",
    ]) {
      const { exitCode } = await run(change);
      const findings = shown(results().cases.flatMap((each) => each.findings));
      seen[change] = [exitCode, ...findings.map(({ check, received }) => `${check}: ${received}`)];
    }
    context.expect(seen).toEqual({
      none: [0],
      rewords: [0],
      default: [1, 'snapshot.kept: get_function style: string = "short"'],
      demands: [1, "snapshot.kept: rename_function why: required string"],
      hint: [1, "snapshot.kept: get_code (readOnlyHint): false"],
      prompt: [1, "snapshot.kept: triage is gone"],
      drops: [1, "snapshot.kept: get_function no longer shows address"],
      strips: [1, "snapshot.kept: get_function no longer keeps the white space of code"],
      computes: [1, context.expect.stringMatching(/^snapshot.kept: set_comment sends body for .*: "# mark/)],
      choice: [1, context.expect.stringContaining('snapshot.kept: write_bytes with format = "text": sends bytes')],
      rounds: [
        1,
        "snapshot.kept: get_code no longer passes on least_score = 0.75",
        context.expect.stringContaining("snapshot.current"),
      ],
      chokes: [
        1,
        "snapshot.kept: get_code no longer passes on least_score = 0.75",
        "snapshot.current: get_code with least_score = 0.75: passes it on, fails",
      ],
      slices: [1, "snapshot.kept: get_code with first_line = 3: shows rows 4 5 6 7 8 9 10 11 12 of code"],
      cuts: [1, "snapshot.kept: get_code no longer shows each row of code"],
      forgets: [
        1,
        "snapshot.kept: get_summary+/get_owner no longer shows name",
        "snapshot.kept: get_summary with with_code = false: none",
      ],
      discards: [1, "snapshot.kept: get_summary+/get_owner no longer shows name"],
      quiet: [1, "snapshot.kept: get_summary with loud = false: none"],
      wet: [1, "snapshot.kept: delete_label with dry_run = true: none"],
      byte: [1, context.expect.stringContaining("read_bytes no longer uses each byte of hex")],
      listens: [1, "snapshot.kept: sse at: 0.0.0.0:8181"],
      gains: [0, "snapshot.current: list_functions is new"],
    });
  });

  test("stays as it is until the command that the failure names accepts a change", async (context) => {
    const { expect } = context;
    const { init, run, cli, read, write, at, results } = await gated(context);
    expect(init.stdout).toContain(`a run reports them as untested: ${IGNORED.join(", ")}.`);
    write("none.yaml", "known: []");
    expect((await cli("run", "--grep", "snapshot/", "--baseline", "none.yaml")).exitCode).toBe(3);
    expect(results().cases.flatMap(({ id, status }) => (status === "untested" ? id : []))).toEqual(
      IGNORED.map((name) => `snapshot/ignored/${name}`),
    );

    const first = read("ghidra-snapshot.yaml");
    const { tools, calls } = parse(first);
    const open = "string = (varies)";
    expect(tools.get_function).toMatchObject({ api_key: open, folder: open, session: open });
    expect(Object.values(calls.set_comment)).toEqual([expect.stringMatching(/^"\/\/ mark/), "(varies)"]);
    expect(parse(first)).not.toHaveProperty("timeouts");
    expect(first).not.toContain("Zq8xW3mK9pL2vB7nT4");
    await cli("init", "--update");
    expect(read("ghidra-snapshot.yaml")).toBe(first);

    write("bridge.mjs", BRIDGE.replace("process.env.CHANGE === change", '["drops", "gains"].includes(change)'));
    expect((await run()).all).toContain("ghidra-harness init --update");
    expect((await cli("init")).all).toContain("kept     get_function no longer shows address");
    expect(Object.keys(parse(read("ghidra-snapshot.yaml")).tools)).toContain("list_functions");
    expect((await cli("run", "--grep", "snapshot/")).exitCode).toBe(1);
    expect((await cli("init", "--update")).all).toContain("accepted get_function no longer shows address");
    expect((await cli("run", "--grep", "snapshot/")).exitCode).toBe(0);
    expect((await cli("judge", ".ghidra-harness")).exitCode).toBe(0);

    rmSync(at("ghidra-snapshot.yaml"));
    expect(await cli("run")).toMatchObject({ exitCode: 2, all: expect.stringContaining("ghidra-harness init") });
  });
});
