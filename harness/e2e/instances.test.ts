import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { unknownIds } from "../plan/select.ts";
import { loadSubject } from "../run/options.ts";
import { mutant, NODE, workspace } from "./workspace.testkit.ts";

const ON_PORTS = ["--", NODE, fileURLToPath(new URL("ports-bridge.testkit.js", import.meta.url))];
const LATER = "faults/plugin-starts-later";
const PORT = { port: ["$", "{port}"].join("") };
// A failure that is accepted is not shrunk, which would take many starts.
const ACCEPT = (name) => ["--baseline", `${name}.yaml`, "--update-baseline"];

const checksOf = (project, id) =>
  project
    .results()
    .cases.find((each) => each.id === id)
    .findings.map(({ check }) => check);

test("init learns how a bridge chooses a port, and each way to reach the wrong one is found", async () => {
  const project = workspace();
  await project.cli("init", ...ON_PORTS);
  expect(parse(project.read("ghidra-target.yaml")).instances).toEqual({
    choose: [{ call: "use_instance", args: PORT }],
    argument: PORT,
    without: ["list_strings"],
  });
  const sound = await project.cli("run", "--grep", "explore/instances/", "--grep", LATER);
  expect(Object.values(project.statuses()), sound.all).toEqual(Array(12).fill("pass"));

  for (const [bug, name] of [
    ["sticky", "each/rename_function/rename"],
    ["one-tool-ignores", "each/set_comment/comment"],
    ["one-tool-stays", "each/list_strings/strings"],
    ["never-switches", "late"],
    ["falls-back", "gone"],
    ["unknown-falls-back", "gone"],
    ["silent-miss", "gone"],
  ]) {
    const id = `explore/instances/${name}`;
    const { all } = await project.cli("run", "--grep", id, "--env", `BUG=${bug}`, ...ACCEPT(bug));
    expect(checksOf(project, id), `${bug}: ${all}`).toContain(
      bug === "silent-miss" ? "result.shows-failure" : "request.never",
    );
  }
});

test("init leaves out a way to choose that leads to no second instance", async () => {
  const project = workspace();
  const { stdout } = await project.cli("init", "--env", "BUG=never-switches", ...ON_PORTS);
  expect(stdout).toContain("No call reached a second fake plugin through use_instance");
  expect(parse(project.read("ghidra-target.yaml")).instances).toEqual({ argument: PORT, without: ["list_strings"] });
  const { all } = await project.cli("run", "--grep", "explore/instances/");
  expect(new Set(Object.values(project.statuses())), all).toEqual(new Set(["pass"]));
});

test.for([
  ["takes-first-match", "explore/instances/orders", "request.never"],
  ["reconnects-to-any-project", "explore/instances/gone", "request.never"],
  ["needs-plugin-at-start", LATER, "server.survives"],
])("%s fails %s, and a baseline can accept that", async ([name, id, check]) => {
  const project = workspace();
  const { all } = await project.cli("run", "--grep", id, ...ACCEPT(name), "--", ...mutant(name));
  expect(project.statuses(), all).toEqual({ [id]: "known" });
  expect(checksOf(project, id)).toContain(check);
});

test("a baseline's entry for instances on sockets is not stale in a run that leaves them out", () => {
  const id = "explore/instances/04";
  expect(unknownIds([id, `${id}-not`], [], loadSubject({}))).toEqual([`${id}-not`]);
});
