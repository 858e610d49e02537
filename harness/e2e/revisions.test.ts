import { expect, test } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { inMemory } from "./answers.testkit.ts";
import { BRIDGE, NODE, workspace } from "./workspace.testkit.ts";

const withNewer = (habit, server = BRIDGE) => [
  NODE,
  packagePath("harness/e2e/newer-revision.testkit.js"),
  habit,
  ...server,
];
const only = (...ids) => [
  "--quick",
  "--server",
  "gui",
  ...["catalog/discover", ...ids].flatMap((id) => ["--grep", id]),
];
const repeated = (project, out) => Object.entries(project.statuses(out)).filter(([id]) => id.endsWith("@2026-07-28"));

test.concurrent.for([
  ["cuts-comments", "routing/set_comment", "argument.intact"],
  ["hides-failures", "faults/write/status-4xx", "result.shows-failure"],
  ["dies-on-cancel", "faults/cancel/survives", "server.survives"],
])("a server that %s only in 2026-07-28 fails %s there", async ([habit, id, check], context) => {
  const project = workspace({}, context);
  const { exitCode, all } = await project.cli("run", ...only(id), "--", ...withNewer(habit));
  expect(project.statuses(), all).toMatchObject({ [id]: "pass", [`${id}@2026-07-28`]: "fail" });
  const { findings } = project.results().cases.find((each) => each.id === `${id}@2026-07-28`);
  expect(findings.map((finding) => finding.check)).toContain(check);
  expect(exitCode).toBe(1);
});

test.concurrent.for([
  ["the older", BRIDGE],
  ["the newer", withNewer("only-newer")],
])("nothing is repeated on a server that speaks only %s", async ([, server], context) => {
  const project = workspace({}, context);
  const { exitCode, all } = await project.cli("run", ...only("routing/set_comment"), "--", ...server);
  expect([exitCode, repeated(project)], all).toEqual([0, []]);
});

test.concurrent("a server's own answers are asked for again, and --last-failed asks only there", async (context) => {
  const project = workspace({}, context);
  const choice = [
    "--target",
    "generic",
    "--suite",
    "catalog",
    "--suite",
    "answers",
    ...only("answers/tools/set_comment").slice(3),
  ];
  const server = ["--", ...withNewer("cuts-comments", inMemory())];
  const failed = { "answers/tools/set_comment@2026-07-28": "fail" };
  const { all } = await project.cli("run", ...choice, ...server);
  expect(project.statuses(), all).toMatchObject({ "answers/tools/set_comment": "pass", ...failed });
  const again = await project.cli("run", ...choice.slice(0, 6), "--last-failed", ...server);
  expect(project.statuses(), again.all).toEqual({ "answers/witness@2026-07-28": "pass", ...failed });
});

test.concurrent("one shard repeats the cases of all, and the shards merge", async (context) => {
  const project = workspace({}, context);
  for (const index of [1, 2]) {
    const shard = ["--shard", `${index}/2`, "--out", `part${index}`];
    await project.cli("run", ...only("routing/set_comment"), ...shard, "--", ...withNewer("sound"));
  }
  const { exitCode, all } = await project.cli("report", "part1", "part2", "--out", "whole");
  expect(exitCode, all).toBe(0);
  expect(repeated(project, "whole")).toEqual([["routing/set_comment@2026-07-28", "pass"]]);
});
