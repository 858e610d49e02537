import { chmodSync, existsSync, symlinkSync } from "node:fs";
import { relative } from "node:path";
import { execaSync } from "execa";
import { expect, test } from "vitest";
import { workspace } from "../e2e/workspace.testkit.ts";
import { NO_ISOLATION, openSandbox } from "../sandbox/sandbox.ts";
import { findEntryPoint } from "./entry-point.ts";

const PYTHON = execaSync("python3", ["-c", "import sys; print(sys.executable)"]).stdout;
const LEAVES_A_TRACE = 'open("ran", "w")\n';
const CALLS_MAIN = "import sys\nfrom bridge.cli import main\nif __name__ == '__main__':\n    sys.exit(main())\n";

const FILES = {
  "package.json": '{ "name": "@scope/my-bridge", "bin": "src/server.js" }',
  "src/server.js": "",
  "src/hook.js": "",
  "dist/server.js": "",
  "start.sh": "",
  "server.py": LEAVES_A_TRACE,
  "python/bridge/__init__.py": LEAVES_A_TRACE,
  "python/bridge/__main__.py": LEAVES_A_TRACE,
  "python/bridge/cli.py": LEAVES_A_TRACE,
  "installed/bridge/__init__.py": "",
  "installed/bridge/__main__.py": "",
  "venv/bin/bridge": `#!/bin/sh\n'''exec' "/a path/python" "$0" "$@"\n' '''\n${CALLS_MAIN}`,
  // Stands in for uv: it takes two options, and starts the rest in the project's environment.
  "bin/uv": `#!/bin/sh
    [ "$1" = run ] || { touch ran; exit; }
    shift; [ "$1" = --frozen ] && shift; [ "$1" = --directory ] && cd "$2" && shift 2
    PATH="$ROOT/venv/bin:$PATH" PYTHONPATH="$ROOT/python" exec "$@"`,
};

test.each([
  ["node src/server.js --config src/hook.js", "src/server.js"],
  ["node --import ./src/hook.js --enable-source-maps dist/server.js", "dist/server.js"],
  ["node src/server", "src/server.js"],
  ["node --watch-path src/hook.js dist/server.js", undefined],
  ["node -e 0 src/server.js", undefined],
  ["node --eval=0 src/server.js", undefined],
  ["./dist/server.js src/server.js", "dist/server.js"],
  ["sh -e start.sh", "start.sh"],
  ["sh -c start.sh", undefined],
  ["npx -y tsx src/server.js", "src/server.js"],
  ["npx my-bridge", "src/server.js"],
  ["npx -y published-bridge src/server.js", undefined],
  ["npx --package other my-bridge", undefined],
  ["python -u -X utf8 server.py", "server.py"],
  ["python -c pass server.py", undefined],
  ["python -m bridge", undefined],
  ["env PYTHONPATH=python python -m bridge", "python/bridge/__main__.py"],
  ["env PYTHONPATH=installed:python python -m bridge", "installed/bridge/__main__.py"],
  ["env PYTHONPATH=python python -mbridge.cli", "python/bridge/cli.py"],
  ["env PYTHONPATH=python venv/bin/bridge", "python/bridge/cli.py"],
  ["uv run --frozen bridge server.py", "python/bridge/cli.py"],
  ["uv run -m bridge", "python/bridge/__main__.py"],
  ["uv run --directory python/bridge cli.py", "python/bridge/cli.py"],
  ["uv tool run bridge", undefined],
])("%s starts %s", async (command, expected) => {
  const { folder, at } = workspace(FILES);
  symlinkSync(PYTHON, at("venv/bin/python"));
  chmodSync(at("bin/uv"), 0o755);
  const env = { ROOT: folder, PATH: `${at("bin")}:${at("venv/bin")}:${process.env.PATH}` };
  const found = await findEntryPoint(command.split(" "), {
    cwd: folder,
    env,
    sandbox: await openSandbox(NO_ISOLATION),
  });
  expect(found && relative(folder, found)).toBe(expected);
  expect(existsSync(at("ran"))).toBe(false);
});
