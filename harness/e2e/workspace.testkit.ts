import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { agentsFolder } from "../agents/install.ts";
import { findIsolation } from "../sandbox/sandbox.ts";

export const NODE = process.execPath;
export const CLI = packagePath("dist/harness/cli/main.js");
export const BRIDGE = [NODE, packagePath("dist/fixtures/reference-bridge/main.js")];
/** For a harmless server of a quick test's own, since `npm test` also has to pass where there are no namespaces. */
export const onAnyMachine = () => (findIsolation().unavailable ? ["--no-namespaces"] : []);
/** The arguments that run the cases of `mine.yaml` on a server with no backend. */
export const mineOn = (...server) => [
  "run",
  "--target",
  "generic",
  "--cases",
  "mine.yaml",
  ...onAnyMachine(),
  "--",
  ...server,
];
export const mutant = (name) => [NODE, packagePath("dist/fixtures/mutants/main.js"), name];

/**
 * A user's project folder, with a space in its path and a temporary folder of its own. It goes when the test ends.
 * A concurrent test passes its context, since vitest cannot tell which test is the current one.
 */
export function workspace(files = {}, context = { onTestFinished }) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "e2e-")));
  context.onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const [folder, temporary, home] = [join(root, "my project"), join(root, "t"), join(root, "home")];
  for (const path of [folder, temporary, home]) mkdirSync(path);
  // An audit looks for settings, and must not find this machine's.
  const hidden = {
    PATH: process.env.PATH,
    HOME: home,
    GHIDRA_HARNESS_SYSTEM_ROOT: join(root, "system"),
    GHIDRA_HARNESS_CACHE: dirname(agentsFolder()),
  };

  const at = (name) => join(folder, name);
  const read = (name) => readFileSync(at(name), "utf8");
  const write = (name, content, mode) => {
    mkdirSync(dirname(at(name)), { recursive: true });
    writeFileSync(at(name), content, { mode });
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  const asTyped = (args, { env = {}, cwd = folder } = {}) =>
    execa(NODE, [CLI, ...args], {
      cwd,
      env: { TMPDIR: temporary, ...(args[0] === "audit" && hidden), ...env },
      extendEnv: args[0] !== "audit",
      reject: false,
      all: true,
    });
  const start = (args, env = {}) => asTyped(onReferenceByDefault(args, folder), { env });

  return {
    folder,
    temporary,
    home,
    at,
    read,
    write,
    asTyped,
    start,
    cli: (...args) => start(args),
    results: (out = ".ghidra-harness") => JSON.parse(read(`${out}/results.json`)),
    statuses(out) {
      return Object.fromEntries(this.results(out).cases.map(({ id, status }) => [id, status]));
    },
    /** The temporary files and the processes that a finished command has left behind. */
    leftovers: () => [...readdirSync(temporary), ...processesMentioning(temporary)],
  };
}

/** Most tests are not about the choice of server, so a command that names none gets the reference server. */
export function onReferenceByDefault([command, ...args], folder) {
  const config = join(folder, "ghidra-harness.yaml");
  const namesServer =
    args.some((word) => ["--", "--url", "--reference", "exec"].includes(word)) ||
    (existsSync(config) && /^(command|url):/m.test(readFileSync(config, "utf8")));
  return [command, ...args, ...(["run", "audit", "bench"].includes(command) && !namesServer ? ["--reference"] : [])];
}

function processesMentioning(text) {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .filter((pid) => {
      try {
        return readFileSync(`/proc/${pid}/environ`, "utf8").includes(text);
      } catch {
        return false;
      }
    });
}
