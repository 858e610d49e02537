import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { RunFolder } from "../store/run-folder.ts";
import { sealRun } from "../store/seal.ts";
import { BRIDGE, CLI, mutant, NODE, workspace } from "./workspace.testkit.ts";

const IN_QUERY = ["--suite", "arguments", "--grep", "arguments/program/in-query"];
const WRONG_BINARY = ["--", ...mutant("program-in-body")];

test("the reference bridge passes the default suites, and judging again gives the same results", async () => {
  const project = workspace();
  const run = await project.cli("run");
  expect(run.exitCode, run.all).toBe(0);
  const results = project.results();
  expect(
    results.cases.filter(({ status, skipCause }) => status !== "pass" && skipCause !== "environment"),
  ).toMatchObject([
    { id: "catalog/size", status: "warn" },
    { id: "catalog/read-hints", status: "warn" },
  ]);
  expect(results.cases.filter(({ id }) => id.startsWith("routing/"))).toHaveLength(238 + 225 + 1);
  expect(project.leftovers()).toEqual([]);

  expect((await project.cli("judge", ".ghidra-harness")).exitCode).toBe(0);
  expect(project.results()).toEqual(results);
});

test("cases run on each transport and profile, under ids that say which", async () => {
  const project = workspace();
  const transports = ["stdio", "http", "sse"].flatMap((name) => ["--transport", name]);
  await project.cli("run", ...IN_QUERY, ...transports, "--server", "gui", "--server", "socket");
  const ids = ["", "@http", "@sse", "@socket", "@socket@http", "@socket@sse"].map((suffix) => IN_QUERY[3] + suffix);
  expect(project.statuses()).toEqual(Object.fromEntries(ids.map((id) => [id, "pass"])));
});

test("a failure shows the harm, the values and the log, and its command reruns it", async () => {
  const project = workspace();
  const { exitCode, stdout } = await project.cli("run", ...IN_QUERY, ...WRONG_BINARY);
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(
    /FAIL arguments\/program\/in-query .*\n.*wrong binary.*\n +case .*\n +expected .*\n +received /,
  );
  expect(stdout).toMatch(/\d+: server → plugin main +POST \/rename_function \{.*"program":"other.elf"/);
  expect(project.read(".ghidra-harness/junit.xml")).toContain('<failure type="wire.misplaced-parameter"');

  const first = project.results();
  const rerun = /rerun +ghidra-harness (.*)/.exec(stdout)[1];
  const again = await execa("sh", ["-c", `"$0" "$1" ${rerun}`, NODE, CLI], { cwd: project.folder, reject: false });
  expect(again.stdout).toContain("FAIL arguments/program/in-query");
  expect(project.results()).toEqual(first);
  expect(project.statuses(".ghidra-harness/rerun")).toEqual({ [IN_QUERY[3]]: "fail" });
});

test("a baseline accepts its failures only when named, and fails when it is stale", async () => {
  const project = workspace();
  const status = async (...args) => (await project.cli("run", ...IN_QUERY, ...args)).exitCode;
  expect(await status("--baseline", "known.yaml", "--update-baseline", ...WRONG_BINARY)).toBe(0);
  expect(await status("--baseline", "known.yaml", ...WRONG_BINARY)).toBe(0);
  expect(project.results().summary).toMatchObject({ known: 1, pass: 0 });
  expect(await status(...WRONG_BINARY)).toBe(1);

  expect(await status("--baseline", "known.yaml")).toBe(1);
  expect(project.results().staleBaseline).toMatchObject([{ problem: expect.stringContaining("now passes") }]);
  project.write("known.yaml", "known: [{ case: routing/nonsense, check: request.once, reason: gone }]");
  expect(await status("--baseline", "known.yaml")).toBe(1);
  expect(project.results().staleBaseline).toMatchObject([{ problem: expect.stringContaining("no case") }]);
});

test("the judge follows the log, and passes nothing on a log that is emptied, cut or missing", async () => {
  const project = workspace();
  await project.cli("run", ...IN_QUERY);
  const log = `.ghidra-harness/${project.results().cases[0].log}`;
  const events = project.read(log).trim().split("\n").map(JSON.parse);
  const folder = new RunFolder(project.at(".ghidra-harness"));
  const judgeWith = async (kept, { renumber = true, reseal = true } = {}) => {
    const lines = kept.map((event, index) => `${JSON.stringify(renumber ? { ...event, seq: index + 1 } : event)}\n`);
    project.write(log, lines.join(""));
    if (reseal) await sealRun(folder.readManifest(), folder);
    return (await project.cli("judge", ".ghidra-harness")).exitCode;
  };
  const isWrite = ({ route }) => route === "/rename_function";
  expect(await judgeWith(events)).toBe(0);
  expect(await judgeWith(events.filter((event) => !isWrite(event)))).toBe(1);
  expect(await judgeWith([...events.slice(0, -1), events.find(isWrite), events.at(-1)])).toBe(1);
  expect(await judgeWith(events.filter(({ kind }) => kind !== "mcp"))).toBe(1);
  expect(await judgeWith(events.slice(0, -1))).toBe(3);
  expect(await judgeWith([])).toBe(3);
  expect(await judgeWith(events.toSpliced(3, 1), { renumber: false })).toBe(2);
  expect(await judgeWith(events, { reseal: false })).toBe(2);
});

test("a request that did not come proves nothing without one that did", async () => {
  const refusedCall = "{ call: /rename_function, args: { new_name: b }, expect: { never: [/rename_function] } }";
  const control = "{ call: /rename_function, args: { old_name: a, new_name: b } }";
  const project = workspace({
    "cases.yaml": `cases:
      - { id: mine/alone, steps: [${refusedCall}] }
      - { id: mine/no-control, steps: [{ call: /list_functions }, ${refusedCall}] }
      - { id: mine/proven, steps: [${control}, ${refusedCall}] }`,
  });
  expect((await project.cli("run", "--cases", "cases.yaml")).exitCode).toBe(3);
  expect(Object.values(project.statuses())).toEqual(["inconclusive", "inconclusive", "pass"]);
});

test("a feature that the target lacks is a skip, and a run of nothing but skips is no pass", async () => {
  const project = workspace({ "plain.yaml": "name: plain\nextends: ghidra-mcp\nfeatures: {}\n" });
  expect((await project.cli("run", "--target", "plain.yaml", "--suite", "groups")).exitCode).toBe(3);
  expect(project.results().cases[0]).toMatchObject({ status: "skip", reason: expect.stringContaining("tool-groups") });
  expect((await project.cli("run", "--suite", "routing", "--grep", "nonsense")).exitCode).toBe(3);
});

test("the server gets no secret of the user's, and a token that it is given reaches no file or report", async () => {
  const project = workspace();
  const leaky = ["sh", "-c", 'env >&2; echo "$GHIDRA_MCP_AUTH_TOKEN"; exec "$@"', "sh", ...BRIDGE];
  const args = ["run", ...IN_QUERY, "--env", "GHIDRA_MCP_AUTH_TOKEN=given-s3cret", "--", ...leaky];
  const { all } = await project.start(args, { ANTHROPIC_API_KEY: "inherited-s3cret" });
  expect(project.results().cases[0].findings.map(({ check }) => check)).toEqual([
    "stdout.json-rpc",
    "token.kept",
    "token.kept",
  ]);

  const out = project.at(".ghidra-harness");
  const files = readdirSync(out, { recursive: true }).map((name) => join(out, name));
  const saved = files.filter((file) => statSync(file).isFile()).map((file) => readFileSync(file, "utf8"));
  expect(saved.join()).toContain("GHIDRA_MCP_AUTH_TOKEN=[redacted]");
  expect(all + saved.join()).not.toContain("s3cret");
});

test("a throwaway token that is also a piece of a tool's name fails nothing", async () => {
  const { exitCode, all } = await workspace().cli("run", ...IN_QUERY, "--env", "GHIDRA_MCP_AUTH_TOKEN=rename");
  expect(exitCode, all).toBe(0);
});

test("--out replaces an earlier run and nothing else", async () => {
  const project = workspace({ "out/notes.txt": "mine", "out/logs/001-mine.jsonl": "mine", "other/junit.xml": "mine" });
  await project.cli("run", ...IN_QUERY, "--out", "out");
  await project.cli("run", "--suite", "catalog", "--grep", "stdout", "--out", "out");
  expect(readdirSync(project.at("out/logs")).filter((name) => name.endsWith(".jsonl"))).toEqual([
    "001-catalog-stdout.jsonl",
    "001-mine.jsonl",
  ]);
  expect((await project.cli("run", ...IN_QUERY, "--out", "other")).exitCode).toBe(2);
  expect([project.read("out/notes.txt"), project.read("other/junit.xml")]).toEqual(["mine", "mine"]);
});

test("the output folder ignores itself in git, and --grep repeats", async () => {
  const project = workspace();
  await project.cli("run", "--suite", "arguments", "--grep", "arguments/zero", "--grep", "program/in-query");
  expect(Object.keys(project.statuses()).sort()).toEqual(["arguments/program/in-query", "arguments/zero"]);
  expect((await project.cli("run", "--grep", "arguments/zero", "--grep", "zreo")).exitCode).toBe(3);
  expect(project.results().cases).toHaveLength(2);
  await execa("git", ["init", "--quiet"], { cwd: project.folder });
  expect((await execa("git", ["status", "--porcelain"], { cwd: project.folder })).stdout).toBe("");
});

test("--strict fails on a warning, and lets a baseline hold it", async () => {
  const project = workspace();
  const status = async (...args) =>
    (
      await project.cli(
        "run",
        "--grep",
        "catalog/providers",
        "--server",
        "gui",
        ...args,
        "--",
        ...mutant("arrays-without-items"),
      )
    ).exitCode;
  expect([await status(), await status("--strict")]).toEqual([0, 1]);
  await status("--strict", "--baseline", "known.yaml", "--update-baseline");
  expect(await status("--strict", "--baseline", "known.yaml")).toBe(0);
  expect(project.statuses()).toEqual({ "catalog/providers": "known" });
});

test("an update adds the value to an old entry and keeps its comments, and another wrong value then fails", async () => {
  const project = workspace({
    "cases.yaml": `cases:
      - id: mine/name
        steps: [{ call: /decompile_function, args: { address: MyFunc }, expect: { forwarded: true } }]`,
    "known.yaml": `# Reviewed.
known:
  # Names are lower-cased.
  - { case: mine/name, check: argument.intact, tools: [decompile_function], reason: Soon }
`,
  });
  const args = ["run", "--cases", "cases.yaml", "--baseline", "known.yaml"];
  const server = ["--", ...mutant("lower-cases-addresses")];
  expect((await project.cli(...args, ...server)).exitCode).toBe(0);
  await project.cli(...args, "--update-baseline", ...server);
  expect(project.read("known.yaml")).toMatch(/# Reviewed.*# Names are lower-cased.*myfunc/s);
  expect((await project.cli(...args, ...server)).exitCode).toBe(0);

  project.write("cases.yaml", project.read("cases.yaml").replace("MyFunc", "Other"));
  expect((await project.cli(...args, ...server)).exitCode).toBe(1);
});

test("the log keeps a long number digit for digit, in a request's body too", async () => {
  const post = `curl -s -d '{"address":"0x1","comment":18446744073709551615}' $GHIDRA_MCP_URL/set_comment >/dev/null`;
  const project = workspace();
  await project.cli("run", ...IN_QUERY, "--", "sh", "-c", `${post}; exec "$@"`, "sh", ...BRIDGE);
  expect(project.read(`.ghidra-harness/${project.results().cases[0].log}`)).toContain(
    '"comment":18446744073709551615}',
  );
});

test("the fault cases find a repeated write on a plugin with routes of its own", async () => {
  const route = (path, method, effect) => ({ path, method, effect, category: "listing", servers: ["gui"], params: [] });
  const routes = [route("/get_note", "GET", "read"), route("/put_note", "POST", "write")];
  const project = workspace({ "own/routes.json": JSON.stringify(routes) });
  const run = (...server) =>
    project.cli("run", "--quick", "--contract", "own", "--grep", "faults/write/status-5xx", ...server);
  expect((await run()).exitCode).toBe(0);
  expect((await run("--", ...mutant("retries-writes"))).exitCode).toBe(1);
  expect(project.results().cases[0].findings).toMatchObject([{ check: "request.once", tools: ["put_note"] }]);
});
