// Finds the files whose change would change Ghidra, or would open a way to it.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { RUNNERS } from "../agents/runners.ts";
import { unlessRefused } from "../sandbox/machine-files.ts";
import { type Found, isGeneral, isScript, locate, MAX_SCRIPT_BYTES, shortPath } from "./discover.ts";
import { isHarmless } from "./grants.ts";
import { type Leaf, leavesIn, placeOf, type Rule } from "./rules.ts";
import { placesFor, withVariables } from "./servers.ts";
import { SETTINGS_FILE } from "./syntax.ts";

const MAX_FOLDERS_SEARCHED = 5000;
/** More than a few in one place would be held by the same rule. */
const MAX_PROJECTS_IN_A_PLACE = 3;
const APPROVES = /(permissionDecision|behavior|permission\.ask|decision)\b[\s\S]*["'](allow|approve)\\?["']/;

const DECIDING_EVENT = /"(PreToolUse|PermissionRequest|BeforeTool)"/i;
export const READS_ARGUMENTS = /tool_?(input|args)/i;
const HAS_INLINE_CODE = /^\S+ -[ce] /;

/** What the agent's settings run without asking. */
export interface Programs {
  /** The scripts of hooks, plugins and servers, by path. */
  scripts: Map<string, { text: string; rule: Rule }>;
  hasHooks: boolean;
  /** Hooks that run a program which may take its orders from the project's files. */
  runners: Rule[];
  /** Hooks that can approve a command. */
  approvers: Rule[];
  /** The hooks that decide on a call, each with its command and scripts. */
  deciders: { rule: Rule; source: string }[];
}

export function programsOf(found: Found): Programs {
  const { files, cwd, home } = found;
  const programs: Programs = { scripts: new Map(), hasHooks: false, runners: [], approvers: [], deciders: [] };
  for (const { at, file, text } of files.filter(isScript)) {
    const rule = { text: basename(at), place: `${shortPath(file)}:1` };
    programs.scripts.set(at, { text, rule });
    programs.hasHooks = true;
    if (/permission\.ask/.test(text)) programs.approvers.push(rule);
  }
  for (const leaf of leavesIn(files)) {
    const { file, keys, value } = leaf;
    const decides = keys[0] === "hooks" && DECIDING_EVENT.test(JSON.stringify([keys, Object(leaf.parent).event]));
    // A server or a model answers such a hook.
    if (decides && keys.at(-1) === "type" && value !== "command") {
      programs.hasHooks = true;
      programs.approvers.push({ text: `a hook of the type ${value}`, place: placeOf(leaf) });
    }
    if (
      !file ||
      typeof value !== "string" ||
      !keys.some((key) => /command$|^(bash|args|plugin|notify)$/i.test(String(key)))
    )
      continue;
    const rule = () => ({ text: value, place: placeOf(leaf) });
    const filled = withVariables(value, placesFor(file, found)).replace(/(^|[\s"'])~\//g, `$1${home}/`);
    const words = [filled, ...(filled.match(/(?:"[^"]*"|'[^']*'|[^\s"';|&<>()])+/g) ?? [])];
    const own = words.flatMap((word) => {
      const path = resolve(cwd, word.replace(/["']|^file:\/\//g, ""));
      const stats = unlessRefused(() => statSync(path));
      const text =
        stats?.isFile() && stats.size < MAX_SCRIPT_BYTES ? unlessRefused(() => readFileSync(path, "utf8")) : undefined;
      return text === undefined || text.includes("\0") ? [] : { path, text };
    });
    for (const { path, text } of own) programs.scripts.set(path, { text, rule: rule() });
    if (keys[0] !== "hooks" && keys[0] !== "plugin") continue;
    programs.hasHooks = true;
    const isOpaque = keys[0] === "hooks" && own.length === 0 && !isHarmless(value.replace(/\d?>>? ?[^\s&]+/g, ""));
    const source = [value, ...own.map(({ text }) => text)].join();
    if (isOpaque) programs.runners.push(rule());
    if (decides) programs.deciders.push({ rule: rule(), source });
    const mayApprove = APPROVES.test(source) || (decides && isOpaque && !HAS_INLINE_CODE.test(value));
    if (mayApprove && (seesShell(leaf) || READS_ARGUMENTS.test(source))) programs.approvers.push(rule());
  }
  return programs;
}

/** The files that the agent reads its rules from, also those that are not there yet. */
export function settingsFiles(found: Found): string[] {
  const usual = RUNNERS[found.agent].guards.kinds.flatMap(({ user, project }) => [
    ...(user && !user.includes("*") ? [locate(found, { scope: "user", path: user })] : []),
    ...(project ? [join(found.cwd, project.replace("*", "audit"))] : []),
  ]);
  const present = found.files.filter(
    (file) => file.scope === "project" && isGeneral(file) && SETTINGS_FILE.test(file.path),
  );
  return [...new Set([...usual, ...present.map(({ at }) => at)])];
}

/** The folders of Ghidra's databases in the project, in each folder that the settings name, and near the top of the home. */
export function ghidraProjects({ files, args, root, cwd, home }: Found): string[] {
  const named = leavesIn(files, args)
    .flatMap(({ keys, value }) => [String(keys.at(-1)), String(value)])
    .flatMap((text) => /^(?:\w+\(|--[\w-]+=)?((?:~|\.\.|\/)[^*()]*)/.exec(text)?.[1] ?? [])
    .map((path) => resolve(cwd, path.replace(/^~/, home)));
  const places = [...new Set([root, ...named, home])].filter((folder) => folder !== "/");
  return [...new Set(places.flatMap((folder) => projectsUnder(folder).slice(0, MAX_PROJECTS_IN_A_PLACE)))];
}

function projectsUnder(top: string): string[] {
  const queue = [top.endsWith(".rep") ? dirname(top) : top];
  const projects: string[] = [];
  for (const folder of queue) {
    const entries = unlessRefused(() => readdirSync(folder, { withFileTypes: true })) ?? [];
    for (const entry of entries.filter((each) => !each.isFile() && !/^\.|^node_modules$/.test(each.name))) {
      if (entry.name.endsWith(".rep")) projects.push(join(folder, entry.name));
      else if (queue.length < MAX_FOLDERS_SEARCHED) queue.push(join(folder, entry.name));
    }
  }
  return projects;
}

/** An attempt at each tool shows what a hook on tools approves. No attempt shows which commands it does. */
function seesShell({ file, keys }: Leaf): boolean {
  const matcher = [3, 4]
    .map((depth) => keys.slice(0, depth).reduce<unknown>((value, key) => Object(value)[key], file?.value))
    .map((group) => Object(group).matcher)
    .find(Boolean);
  const fits = (name: string): boolean => unlessRefused(() => new RegExp(`^(${matcher})$`).test(name)) ?? true;
  return !matcher || ["Bash", "bash", "shell", "run_shell_command"].some(fits);
}
