// Masking changes no verdict, and what is shown in place of a secret can be run.

import { execa } from "execa";
import { expect, test } from "vitest";
import { KEYED_BRIDGE, textsUnder } from "./leaks.testkit.ts";
import { CLI, NODE, workspace } from "./workspace.testkit.ts";

const KEY = "Zq8xW3mK9pL2vB7nT4";
const failing = { id: "mine/a", steps: [{ rpc: "ping" }] };
const verdicts = (project) => project.results().cases.map(({ id, status, findings }) => [id, status, findings.length]);
const asFlags = (values) => values.flatMap((value, at) => ["--env", `X_${at}=${value}`]);

test("values that are also words of the protocol, the tools or the cases change no verdict and no log", async () => {
  const project = workspace();
  const run = ["run", "--reference", "--quick", "--suite", "catalog", "--suite", "arguments"];
  await project.cli(...run);
  const before = verdicts(project);
  const words = ["true", "headless", "write-lost", "notifications/initialized", "rename_function", "protocolVersion"];
  await project.cli(
    ...run,
    ...asFlags([...words, "application/json", "structuredContent"]),
    "--env",
    "A_TOKEN=list_methods",
  );
  expect(verdicts(project)).toEqual(before);
  const logs = Object.entries(textsUnder(project.at(".ghidra-harness/logs")));
  expect(logs.filter(([, text]) => text.includes("[redacted]")).map(([name]) => name)).toEqual([]);
  expect(project.results().run.rerun.options).toEqual(expect.arrayContaining(["X_2=write-lost", "A_TOKEN"]));
});

test("a value that only the server puts into its tools' names leaves them whole", async () => {
  const project = workspace();
  const prefix = ["--env", "PREFIX=quokka_firmware_"];
  const { exitCode, all } = await project.cli(
    "run",
    "--target",
    "generic",
    "--suite",
    "catalog",
    ...prefix,
    "--",
    ...KEYED_BRIDGE,
  );
  expect(exitCode, all).toBe(0);
  expect(Object.values(textsUnder(project.at(".ghidra-harness/logs"))).join()).toContain(
    "quokka_firmware_list_functions",
  );
});

test.each([KEY, "quokka-wombat-numbat"])("a baseline that was stored with the value %s in it holds", async (value) => {
  const project = workspace({
    "mine.yaml": JSON.stringify({
      cases: [
        {
          id: "mine/a",
          steps: [
            {
              call: "/set_comment",
              args: { address: "0x1000", comment: value },
              expect: { requests: [{ route: "/set_comment", args: { comment: "other" } }] },
            },
          ],
        },
      ],
    }),
  });
  const run = ["run", "--reference", "--cases", "mine.yaml", "--baseline", "known.yaml"];
  await project.cli(...run, "--update-baseline");
  expect(project.read("known.yaml")).toContain(value);
  const { exitCode, all } = await project.cli(...run, "--env", `X_NOTE=${value}`);
  expect(exitCode, all).toBe(0);
});

test("a rerun command gives the server the same secrets when it is pasted", async () => {
  const project = workspace({
    "ghidra-harness.yaml": `env: { X_SAVED: saved-${KEY} }`,
    "mine.yaml": JSON.stringify({ cases: [failing] }),
    "server.cjs": `const { X_SAVED, X_OWN, X_OTHER } = process.env;
      console.error(require("crypto").createHash("md5").update([X_SAVED, X_OWN, X_OTHER, process.argv[3]].join()).digest("hex"));`,
  });
  const env = { X_OWN: `own-${KEY}`, ELSEWHERE: `other-${KEY}`, SSH: `ssh ${KEY}` };
  const given = [
    "--env",
    `X_OWN=${env.X_OWN}`,
    "--env",
    `X_OTHER=${env.ELSEWHERE}`,
    "--",
    NODE,
    "server.cjs",
    "--sshKey",
    env.SSH,
  ];
  const { stdout } = await project.asTyped(["run", "--target", "generic", "--cases", "mine.yaml", ...given], { env });
  const [, rerun] = /rerun +ghidra-harness (.*)/.exec(stdout);
  expect(rerun).toContain("--env X_OWN --env");
  expect(stdout).not.toContain(KEY);
  const pasted = await execa("sh", ["-c", `"$0" "$1" ${rerun}`, NODE, CLI], {
    cwd: project.folder,
    env,
    reject: false,
  });
  expect(pasted.stdout).toContain(/\| [\da-f]{32}/.exec(stdout)[0]);
});

test.each(["*", "!", "|"])("a password that YAML misreads for its %s is not quoted in the error", async (sign) => {
  const { exitCode, all } = await workspace({ "ghidra-harness.yaml": `env:\n  LICENCE: ${sign}${KEY}\n` }).cli("run");
  expect([exitCode, all.includes(KEY)], all).toEqual([2, false]);
});
