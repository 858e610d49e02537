import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { agentsFolder, installAgent, installedBuild, parseAgentChoice } from "./install.ts";
import { RUNNERS } from "./runners.ts";

/** Puts a shell script in npm's place. It finds the folder to fill in `$modules`. */
function withNpm(script) {
  const folder = mkdtempSync(join(tmpdir(), "install test "));
  const text = `#!/bin/sh\necho "$@" >> "${folder}/calls"\nmodules="$3/node_modules"\n${script}`;
  writeFileSync(join(folder, "npm"), text, { mode: 0o755 });
  vi.stubEnv("PATH", `${folder}:${process.env.PATH}`);
  vi.stubEnv("GHIDRA_HARNESS_CACHE", folder);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  return () => readFileSync(join(folder, "calls"), "utf8").trim().split("\n");
}

const { name, program } = RUNNERS.gemini.npm;
const UNPACK = `mkdir -p "$modules/${name}/bundle"; touch "$modules/${program}"; echo '{"version":"9.1.0"}' > "$modules/${name}/package.json"`;
const quiet = () => {};

test("a tag is installed under its exact version, with no install scripts, and only once", async () => {
  const calls = withNpm(UNPACK);
  expect(await installAgent(parseAgentChoice("gemini@latest"), quiet)).toMatchObject({ version: "9.1.0" });
  await installAgent(parseAgentChoice("gemini@9.1.0"), quiet);
  expect(calls().filter((call) => call.startsWith("install"))).toEqual([
    expect.stringMatching(/--ignore-scripts.* @google\/gemini-cli@latest$/),
  ]);
  expect(readdirSync(agentsFolder())).toEqual(["gemini-9.1.0"]);
});

test("two installs at once both end with the agent", async () => {
  withNpm(UNPACK);
  const choice = parseAgentChoice("gemini@9.1.0");
  const builds = await Promise.all([installAgent(choice, quiet), installAgent(choice, quiet)]);
  expect(builds).toEqual([installedBuild(choice), installedBuild(choice)]);
});

test.each([
  [`${UNPACK}; echo "no space left" >&2; exit 1`, "no space left"],
  ["exit 0", "--agent-path"],
])("a failed install leaves nothing, and says why", async (script, message) => {
  withNpm(script);
  await expect(installAgent(parseAgentChoice("gemini"), quiet)).rejects.toThrow(message);
  expect(readdirSync(agentsFolder())).toEqual([]);
});

test.each([
  ["agents", "install", "gemini"],
  ["run", "--reference", "--agent", "gemini"],
])("Ctrl-C during %s %s ends npm and leaves nothing", async (...args) => {
  // The harness is npm's parent, and alone gets the signal.
  withNpm(`${UNPACK}; kill -INT $PPID; exec sleep 600`);
  const { exitCode } = await execa(process.execPath, [packagePath("dist/harness/cli/main.js"), ...args], {
    reject: false,
  });
  expect([exitCode, readdirSync(agentsFolder())]).toEqual([130, []]);
});

test.each(["cursor", "claude@", "claude@../x", "claude@^2", "claude@file:x", "@1.0.0"])(
  "refuses the agent %s",
  (text) => {
    expect(() => parseAgentChoice(text)).toThrow(/no agent|no version/);
  },
);
