import { readdirSync, realpathSync } from "node:fs";
import { isAbsolute, join, parse } from "node:path";
import { digestOfFile, digestOfJson } from "../../cases/format/io/digest.ts";
import { isSecretName } from "../../cases/format/io/find-secrets.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import type { Binding, Source } from "../../cases/format/provenance.ts";
import { createPrivateHome, launcherEnvironment } from "../sandbox/environment.ts";
import { findIsolation, NO_ISOLATION, openSandbox } from "../sandbox/sandbox.ts";
import type { RunSettings } from "../session/settings.ts";
import { findEntryPoint } from "./entry-point.ts";
import { isUnder, pathInRepository } from "./repository.ts";

type Located = { file: string } | { unbound: string };

/** Finds the server's entry point with the variables that the server itself will have. */
export async function locateServer({ server, target, env: given, isolated }: RunSettings): Promise<Located> {
  if (!("command" in server)) return { unbound: "the server was already running, and nothing shows what started it" };
  const home = createPrivateHome();
  const env = { ...launcherEnvironment({ offline: isolated }), ...home.env, ...target.env, ...given };
  const sandbox = await openSandbox(isolated ? findIsolation() : NO_ISOLATION);
  const found = await findEntryPoint(server.command, { cwd: server.cwd ?? process.cwd(), env, sandbox }).finally(
    home.remove,
  );
  if (!found) return { unbound: "the harness cannot tell which file the server's command starts" };
  const file = realpathSync(found);
  const isStandIn = ["fixtures", "dist"].some((folder) => isUnder(file, packagePath(folder)));
  return isStandIn
    ? { unbound: "the server is the harness's reference bridge, or another of its stand-ins" }
    : { file };
}

/** A digest of the server's entry point, of the modules beside it, and of the variables that set it up. */
export async function identifyServer(settings: RunSettings): Promise<string> {
  const located = await locateServer(settings);
  const { dir, base, ext } = parse("file" in located ? located.file : "");
  const beside = ext
    ? readdirSync(dir, { withFileTypes: true }).filter((entry) => entry.isFile() && entry.name.endsWith(ext))
    : [];
  const names = [...new Set([base, ...beside.map(({ name }) => name).sort()])].filter(Boolean);
  const files = await Promise.all(names.map(async (name) => [name, await digestOfFile(join(dir, name))]));
  // Each machine may have paths and tokens of its own. Three digits tell other values apart and give none of them away.
  const variables = Object.entries(settings.env)
    .filter(([name, value]) => !isSecretName(name) && !isAbsolute(value))
    .map(([name, value]) => `${name} ${digestOfJson(value).slice(0, 3)}`);
  return digestOfJson([files, variables.sort()]);
}

export function bindingOf(located: Located, root: string, { paths, files }: Source): Binding {
  if ("unbound" in located) return located;
  const path = pathInRepository(root, located.file);
  if (path === undefined) return { unbound: `the server's entry point, ${located.file}, lies outside the repository` };
  if (files.some((file) => file.path === path)) return { entryPoint: path };
  const problem = paths.some((folder) => isUnder(path, folder))
    ? "is ignored by git, as builds and installed packages are"
    : "lies outside --source, or is ignored by git";
  return { unbound: `the server's entry point, ${path}, ${problem}` };
}
