import { expect, test } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { NODE, workspace } from "./workspace.testkit.ts";

const SERVER = packagePath("harness/e2e/valid-server.testkit.js");
const CALL = `cases:
  - id: mine/hello
    steps: [{ call: hello, args: { a: west }, expect: { result: { flagged: false, contains: [hello] } } }]`;

test.concurrent.for([
  ...["no-properties", "loose-pattern", "foreign-keywords", "tuple", "recursive", "draft-2019", "draft-04"].map(
    (habit) => [habit, "stdio"],
  ),
  ...["empty-cursor", "only-structured", "embedded", "link", "stateless"].map((habit) => [habit, "stdio"]),
  ["breaks-stream", "http"],
  ["ends-session", "http"],
  ["redirects", "http"],
  ["stateless", "stateless"],
  ["array-output", "stateless"],
  ["mirrored-header", "stateless"],
])("a server with the habit %s passes on %s", async ([habit, transport], context) => {
  const project = workspace({ "call.yaml": CALL }, context);
  const options = ["--target", "generic", "--suite", "catalog", "--cases", "call.yaml", "--transport", transport];
  const port = transport === "stdio" ? [] : [`\${port}`];
  const { exitCode, all } = await project.cli("run", ...options, "--", NODE, SERVER, habit, ...port);
  expect(exitCode, all).toBe(0);
  expect(project.results().cases.find(({ id }) => id.startsWith("mine/")).status, all).toBe("pass");
});
