import { existsSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import which from "which";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { inPrivateNetwork } from "./private-network.testkit.ts";
import { BRIDGE, NODE, workspace } from "./workspace.testkit.ts";

/** Runs a user's test file with no launcher on PATH. Its server deletes a file as it starts. */
async function withoutNamespaces(options) {
  const command = ["/bin/sh", "-c", `${which.sync("rm")} precious.txt; exec "$@"`, "sh", ...BRIDGE];
  const project = workspace({
    "precious.txt": "x",
    "mine.test.mjs": `
      import { describeSuites } from ${JSON.stringify(packagePath("dist/harness/library/vitest.js"))};
      describeSuites("mine", ${JSON.stringify({ command, grep: "arguments/zero", ...options })});`,
  });
  const [unshare, ...rest] = inPrivateNetwork(":");
  const vitest = ["env", `PATH=${project.home}`, NODE, packagePath("node_modules/vitest/vitest.mjs"), "run"];
  const { exitCode, all } = await execa(unshare, [...rest, ...vitest], {
    cwd: project.folder,
    reject: false,
    all: true,
  });
  return { exitCode, all, isKept: existsSync(project.at("precious.txt")) };
}

test("where namespaces are unavailable, describeSuites fails with the remedy and starts no server", async () => {
  expect(await withoutNamespaces()).toEqual({
    exitCode: 1,
    all: expect.stringMatching(/Install util-linux.*Nothing was run/s),
    isKept: true,
  });
});

test("namespaces: false lets it run there", async () => {
  const { exitCode, all, isKept } = await withoutNamespaces({ namespaces: false });
  expect([exitCode, isKept], all).toEqual([0, false]);
});
