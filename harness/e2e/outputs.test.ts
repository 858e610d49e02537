// No command replaces a file of the user's, and each can be repeated over its own output.
import { mkdirSync, readdirSync, readlinkSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "vitest";
import { startFake } from "../../fake-ghidra/ghidra-mcp/plugin.testkit.ts";
import { NODE, workspace } from "./workspace.testkit.ts";

const MINE = '{ "mine": "my own work" }\n';
const OUT = ["--out", "out"];
const RUN = ["run", "--suite", "routing", "--server", "gui", "--grep", "routing/get_version", ...OUT];
const EXPLORE = ["run", "--suite", "explore", "--grep", "values/batch_set_comments", ...OUT];
const BENCH = ["bench", "cold-start", "--rounds", "1", ...OUT];
const EXEC = ["bench", "exec", ...OUT, "--", NODE, "--eval", "fs.writeFileSync('worked', '')"];
const AUDIT = ["audit", "--agent", "claude", "--agent-path", `claude=${NODE}`];
const FIXTURE = ["fixture", "elf64", ...OUT];
// Nothing listens there, so only a refusal that comes first can name the file.
const RECORD = ["contract", "record", "--url", "unix:none.sock", ...OUT];

const everyFile = ({ folder }) => readdirSync(folder, { recursive: true }).sort();

async function expectRefusal(project, args, name, expect) {
  const before = everyFile(project);
  const command = project.start(args);
  // A server that is not refused does not end.
  if (args[0] === "serve") command.stdout.once("data", () => command.kill());
  expect(await command).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(name) });
  expect(everyFile(project)).toEqual(before);
}

const IN_THE_WAY = [
  ...["run.json", "results.json", "junit.xml", "report.html", "logs/001-routing-get_version.stderr.txt"].map((name) => [
    name,
    RUN,
  ]),
  ["shrunk/values-batch_set_comments.yaml", EXPLORE],
  ...["report.md", "receipt.json", "report.html", "logs/cold-start-candidate-1.jsonl"].map((name) => [name, BENCH]),
  ["receipt.json", EXEC],
  ["results.json", [...AUDIT, ...OUT]],
  ["settings/claude.diff", [...AUDIT, "--suggest", ...OUT]],
  ["settings/.claude/settings.json", [...AUDIT, "--suggest", ...OUT]],
  ["sample.elf", FIXTURE],
  ["replies-gui.jsonl", RECORD],
  ["notes", ["serve", "ghidra", "--log", "out/notes"]],
  ["notes", [...RUN, "--baseline", "out/notes", "--update-baseline"]],
].map(([name, args]) => ({ name: `out/${name}`, args, command: args.slice(0, 2).join(" ") }));

test.concurrent.for(IN_THE_WAY)("$command leaves the user's $name", async ({ name, args }, context) => {
  const project = workspace({ [name]: MINE }, context);
  await expectRefusal(project, args, name, context.expect);
  context.expect(project.read(name)).toBe(MINE);
});

test.concurrent.for([
  ["out/logs", "mine", RUN],
  ["out/junit.xml", "absent", RUN],
  ["out/absent.yaml", "absent", [...RUN, "--baseline", "out/absent.yaml", "--update-baseline"]],
  ["out/receipt.json", "mine/empty", EXEC],
  ["out/elf64.manifest.json", "absent", FIXTURE],
])("a link at %s to %s is neither followed nor replaced", async ([name, target, args], context) => {
  const project = workspace({ "mine/empty": "" }, context);
  mkdirSync(dirname(project.at(name)));
  symlinkSync(project.at(target), project.at(name));
  await expectRefusal(project, args, name, context.expect);
  context.expect([readlinkSync(project.at(name)), project.read("mine/empty")]).toEqual([project.at(target), ""]);
});

test.concurrent.for([
  ["results.json", RUN, ["judge", "out"]],
  ["junit.xml", RUN, ["report", "out"]],
  ["logs/001-routing-get_version.jsonl", RUN, RUN],
  ["report.md", BENCH, BENCH],
  ["sample.elf", FIXTURE, FIXTURE],
])(
  "a command can be repeated, until the user puts a file in the place of %s",
  async ([name, first, again], context) => {
    const others = { "out/logs/2027-01-02.jsonl": MINE, "out/shrunk/mine.yaml": MINE, "out/sample.elf.partial": MINE };
    const project = workspace(others, context);
    for (const args of [first, again]) context.expect(await project.start(args)).toMatchObject({ exitCode: 0 });
    project.write(`out/${name}`, MINE);
    await expectRefusal(project, again, name, context.expect);
    for (const file of [`out/${name}`, ...Object.keys(others)]) context.expect(project.read(file)).toBe(MINE);
  },
);

test("a recording replaces and removes only what the earlier one lists", async ({ expect }) => {
  const project = workspace();
  const record = RECORD.with(3, (await startFake()).plugin.url);
  for (const _ of [1, 2]) expect(await project.start(record)).toMatchObject({ exitCode: 0 });
  project.write("out/replies-headless.jsonl", MINE);
  await expectRefusal(project, record, "replies-headless.jsonl", expect);
});
