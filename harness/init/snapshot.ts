// Takes a server's snapshot, and brings the project's file up to date with it.

import { existsSync } from "node:fs";
import { homedir, hostname } from "node:os";
import { Document, isMap, visit } from "yaml";
import { replaceFiles } from "../../cases/format/io/replace-files.ts";
import { readYamlFile } from "../../cases/format/io/yaml-file.ts";
import {
  type Behaviour,
  caseFor,
  type Difference,
  differences,
  type Facts,
  PARTS,
  SNAPSHOT_SUITE,
  type Snapshot,
  SnapshotSchema,
  VARIES,
} from "../../cases/format/snapshot.ts";
import type { ListedTool } from "../../cases/format/tool-map.ts";
import { selectCases } from "../plan/select.ts";
import { withImpliedTransport } from "../run/attach.ts";
import type { Options } from "../run/config-file.ts";
import { loadSubject, selectionOf } from "../run/options.ts";
import { LISTING, runTrial, setupProblem, toolsListedIn } from "../run/trial.ts";
import { LAYOUT, schemaHint } from "./files.ts";
import { optionsToTry } from "./options.ts";

const HEAD = "# What this server did when it was last accepted. `ghidra-harness init --update` writes it anew.\n";
const MOST_LISTED = 40;
/** What `--transport` is given where a server has that flag. One that holds a Ghidra takes too long to start for this. */
const TRANSPORTS = ["sse", "streamable-http"];
const AGAIN = "@again";

/** Undefined if the server does not get far enough to list its tools. `listed` saves a start, if they are known. */
export async function takeSnapshot(
  given: Options,
  before: Snapshot | undefined,
  listed: ListedTool[] | undefined,
  signal: AbortSignal,
): Promise<Behaviour | undefined> {
  const loaded = loadSubject(given);
  const options = withImpliedTransport(given, loaded.target);
  const list = async () => toolsListedIn((await runTrial(options, loaded, [LISTING], { signal })).logs[0] ?? []);
  const tools = listed ?? (loaded.target.tools ? await list() : []);
  // A run looks at what a snapshot names, so this one names all that may be there.
  const draft: Snapshot = {
    format: 1,
    options: optionsToTry(tools, loaded.target, before?.options),
    timeouts: {},
    listens: loaded.target.answers ? {} : Object.fromEntries(TRANSPORTS.map((transport) => [transport, {}])),
  };
  const subject = { ...loaded, snapshot: draft };
  const cases = selectCases(
    selectionOf({ ...options, suite: [SNAPSHOT_SUITE], cases: [], grep: undefined, quick: false }),
    subject,
  );
  // A second start, in another time zone, shows which values are made up anew, such as a port or a session's id.
  const again = cases.flatMap(({ testCase, ...variant }) => {
    const isOfOptions = testCase.id.startsWith(caseFor("options", ""));
    const steps = testCase.steps.filter(({ replies, timed, inspect }) => isOfOptions || !(replies ?? timed ?? inspect));
    const apart = { id: testCase.id + AGAIN, env: { ...testCase.env, TZ: "UTC-14" }, steps };
    return steps.length > 0 ? { ...variant, testCase: { ...testCase, ...apart } } : [];
  });
  const trial = await runTrial(options, subject, [...cases, ...again], { signal });
  const seenAt = (isAgain: boolean): Behaviour => {
    const seen = trial.judged
      .filter((session) => session.cases.some(({ id }) => id.includes(AGAIN)) === isAgain)
      .flatMap(({ behaviour = [] }) => behaviour);
    return Object.fromEntries(PARTS.map((part) => [part, Object.assign({}, ...seen.map((each) => each[part]))]));
  };
  const first = seenAt(false);
  const hasListed = trial.judged.some(({ behaviour = [] }) => behaviour.some(({ tools }) => tools));
  return hasListed && !setupProblem(trial) ? withoutAccidents(first, seenAt(true)) : undefined;
}

/** Leaves open each value that the second start did not repeat, or that names a place on this machine. */
function withoutAccidents(behaviour: Behaviour, second: Behaviour): Behaviour {
  const folders = [process.cwd(), homedir()].filter(({ length }) => length > 1);
  const isOfMachine = (fact: string): boolean =>
    (fact.match(/"(?:[^"\\]|\\.)*"/g) ?? []).some(
      (text) =>
        text === `"${hostname()}"` ||
        folders.some((folder) => text.includes(`${folder}/`) || text.endsWith(`${folder}"`)),
    );
  const steady = structuredClone(behaviour);
  for (const part of ["tools", "calls", "options"] as const) {
    for (const [name, facts] of Object.entries(steady[part] ?? {})) {
      const again = second[part]?.[name] ?? facts;
      for (const [key, fact] of Object.entries(facts)) {
        if (typeof fact !== "string" || (again[key] === fact && !isOfMachine(fact))) continue;
        if (part === "options") delete facts[key];
        else facts[key] = part === "tools" ? fact.replace(/ = .*/s, ` = ${VARIES}`) : VARIES;
      }
    }
  }
  return steady;
}

/** Without `update`, only what the server has gained goes into a file that is there. Returns what to tell the user. */
export function saveSnapshot(file: string, before: Snapshot | undefined, now: Behaviour, update: boolean): string[] {
  const changes = before ? differences(before, now) : [];
  const harmful = changes.filter(({ kind }) => kind !== "added");
  if (before && changes.length === 0) return [];
  const kept = before && !update ? withEarlier(now, before, harmful) : now;
  if (update || !before || harmful.length < changes.length) replaceFiles({ [file]: textOf(kept) });
  const lineOf = ({ kind, name, before, after }: Difference): string => {
    const verb = kind === "added" ? "added" : update ? "accepted" : "kept";
    return `  ${verb.padEnd(9)}${name} ${after}${kind === "changed" ? `, and was ${before}` : ""}`;
  };
  const listed = [...harmful, ...changes.filter(({ kind }) => kind === "added").slice(0, MOST_LISTED)];
  return [
    before ? `In ${file}:` : `Wrote ${file}. A run fails if the server loses or changes anything in it.`,
    ...listed.map(lineOf),
    ...(changes.length > listed.length ? [`  and ${changes.length - listed.length} more were added`] : []),
    ...(harmful.length > 0 && !update ? ["A run fails for what was kept. To accept it, add --update."] : []),
  ];
}

export function earlierSnapshot(file: string): Snapshot | undefined {
  return existsSync(file) ? readYamlFile(file, SnapshotSchema).value : undefined;
}

/** An entry that has lost something stays whole as it was. */
function withEarlier(now: Behaviour, before: Behaviour, harmful: Difference[]): Behaviour {
  const all = structuredClone(now);
  for (const { part, name } of harmful) all[part] = { ...all[part], [name]: before[part]?.[name] as Facts };
  return all;
}

function textOf(behaviour: Behaviour): string {
  const parts = PARTS.flatMap((part) =>
    Object.keys(behaviour[part] ?? {}).length > 0 ? [[part, behaviour[part]]] : [],
  );
  const document = new Document({ format: 1, ...Object.fromEntries(parts) }, LAYOUT);
  // One line for each tool and each list, so that a pull request shows what changed.
  visit(document, {
    Collection(_key, node, path) {
      const depth = path.filter(isMap).length;
      if (depth > 2 || (depth === 2 && JSON.stringify(node).length < 110)) node.flow = true;
    },
  });
  return schemaHint("snapshot") + HEAD + document.toString({ lineWidth: 0 });
}
