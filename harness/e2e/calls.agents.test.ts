import { beforeEach, describe, expect, test, vi } from "vitest";
import { RUNNERS } from "../agents/runners.ts";
import { mutant, workspace } from "./workspace.testkit.ts";

let project: ReturnType<typeof workspace>;
beforeEach((context) => {
  project = workspace({}, context);
});

const cli = (args, env) => project.start(args, env);
const saved = () => project.results().cases;
const ROUND_TRIP = ["run", "--suite", "agents", "--grep", "round-trip"];
const TWO = ["--agent", "claude", "--agent", "codex"];

function writeCase(script, more = {}) {
  const expect = { requests: [{ route: "/set_comment", body: { comment: "42" } }] };
  const cases = [
    { id: "mine/case", backends: { main: { only: ["/set_comment"] } }, steps: [{ script, ...more }], expect },
  ];
  project.write("case.yaml", JSON.stringify({ cases }));
  return ["run", "--cases", "case.yaml", "--transport", "stdio"];
}
const comment = (text) => ({ call: "/set_comment", args: { address: "0x40114a", comment: text } });

describe("real agents", () => {
  test("make the round trip on both transports, and the saved run gives the same verdicts", async () => {
    const { exitCode, stdout } = await cli([...ROUND_TRIP, ...TWO]);
    expect(exitCode, stdout).toBe(0);
    expect(stdout).toMatch(/^round-trip +pass +pass$/m);
    const cases = saved();
    expect(cases.map(({ id, status, agent }) => [id, status, agent.version])).toEqual(
      ["claude", "codex"].flatMap((name) =>
        ["stdio", "http"].map((transport) => [
          `agents/${name}/${transport}/round-trip`,
          "pass",
          RUNNERS[name].npm.version,
        ]),
      ),
    );
    await cli(["judge", ".ghidra-harness"]);
    expect(saved()).toEqual(cases);
  });

  test("fail with a server that drops writes", async () => {
    const server = mutant("drops-writes");
    expect((await cli([...ROUND_TRIP, ...TWO, "--", ...server])).exitCode).toBe(1);
    expect(saved().map(({ findings }) => findings.map(({ check }) => check))).toEqual(
      Array(4).fill(["request.arrives"]),
    );
  });

  test("use the shell and a sub-agent, and see none of the user's variables", async () => {
    const run = writeCase([
      { shell: "echo is$((40+2))$MY_KEY.", keep: { sum: "is(\\d\\w*)\\." } },
      { delegate: [comment("{{sum}}")] },
    ]);
    const { exitCode, stdout } = await cli([...run, ...TWO], { MY_KEY: "leaked" });
    expect(exitCode, stdout).toBe(0);
  });

  test("have a read of their script judged, although the server connects during the same step", async () => {
    const steps = [{ script: [{ call: "/get_metadata" }] }];
    project.write("case.yaml", JSON.stringify({ cases: [{ id: "mine/read", steps }] }));
    const { exitCode, stdout } = await cli(["run", "--cases", "case.yaml", "--transport", "stdio", "--agent", "codex"]);
    expect(exitCode, stdout).toBe(0);
  });

  test("are inconclusive with a server that does not start", async () => {
    expect((await cli([...ROUND_TRIP, "--agent", "claude", "--", "false"])).exitCode).toBe(3);
    expect(saved().map(({ reason }) => reason)).toEqual(Array(2).fill(expect.stringMatching(/server.*status 1/)));
  });
});

test.each([
  ["hangs", "sleep 600", "did not end within 1 s"],
  ["crashes", "echo oops >&2; exit 9", "exited with status 9 (oops)"],
  ["only claims success", "echo Renamed it.", "never loaded the server"],
])("an agent that %s is inconclusive", async (_, body, reason) => {
  project.write("agent", `#!/bin/sh\n[ "$1" = --version ] && exec echo "Mine 7.8.9"\n${body}`, 0o755);
  const run = writeCase([comment("42")], { within: body.startsWith("sleep") ? 1 : 60 });
  expect((await cli([...run, "--agent-path", "claude=./agent"])).exitCode).toBe(3);
  expect(saved()).toMatchObject([{ reason: expect.stringContaining(reason), agent: { version: "7.8.9" } }]);
});

test("an agent that cannot be installed is inconclusive, and one on PATH is not taken in its place", async () => {
  project.write("npm", "#!/bin/sh\necho no registry >&2; exit 1", 0o755);
  project.write("claude", "#!/bin/sh\nexit 0", 0o755);
  const env = { GHIDRA_HARNESS_CACHE: project.folder, PATH: `${project.folder}:${process.env.PATH}` };
  expect((await cli([...ROUND_TRIP, "--agent", "claude"], env)).exitCode).toBe(3);
  expect(saved().map(({ reason }) => reason)).toEqual(Array(2).fill(expect.stringContaining("no registry")));
  expect((await cli(["doctor"], env)).stdout).toContain("ghidra-harness agents install claude");
});

test.each([
  [[{ call: "/set_comment", arg: {} }], 'has no key "arg"'],
  [[{ call: "/set_coment" }], "no route /set_coment"],
  [[comment("{{name}}")], "no earlier step keeps"],
  [[{ call: "/set_comment", pause: 1 }], "exactly one of"],
])("a mistake in a script is bad input: %j", async (script, message) => {
  expect(await cli([...writeCase(script), "--agent", "claude"])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(message),
  });
});

test("serve model plays a script in an agent's spelling", async () => {
  project.write("script.yaml", "\uFEFF- call: get_metadata\r\n");
  const model = cli(["serve", "model", "--script", "script.yaml", "--agent", "opencode"]);
  let printed = "";
  model.stdout.on("data", (chunk) => {
    printed += chunk;
  });
  try {
    await vi.waitUntil(() => printed.includes("\n"), { timeout: 60_000 });
    const body = JSON.stringify({ model: "m", messages: [], tools: [{ function: { name: "ghidra_get_metadata" } }] });
    const { choices } = await (await fetch(`${printed.trim()}/v1/chat/completions`, { method: "POST", body })).json();
    expect(choices[0].message.tool_calls[0].function.name).toBe("ghidra_get_metadata");
  } finally {
    model.kill();
  }
  expect(await model).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('"kind":"issued"') });
});

test("the catalog suite names the tools that a provider would refuse, and the catalog's cost", async () => {
  const server = mutant("arrays-without-items");
  expect(
    (await cli(["run", "--suite", "catalog", "--grep", "providers", "--server", "gui", "--", ...server])).exitCode,
  ).toBe(0);
  const [{ status, findings, cost }] = saved();
  expect(status).toBe("warn");
  expect(findings).toMatchObject([{ check: "tool.provider", tools: expect.arrayContaining(["batch_set_comments"]) }]);
  expect(cost.overCaps[0]).toBe(`OpenAI Chat Completions wants at most 128 tools, and got ${cost.tools}`);
});
