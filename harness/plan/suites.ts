import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { EXAMINED_SUITES } from "../../cases/format/answers.ts";
import type { Case } from "../../cases/format/case.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { loadOwnCases } from "../../cases/format/load-cases.ts";
import { builtInTargets, DEFAULT_TARGET, loadTarget } from "../../cases/format/load-target.ts";
import { SNAPSHOT_SUITE } from "../../cases/format/snapshot.ts";
import { type BackendKind, backendOf, type Target } from "../../cases/format/target.ts";
import { argumentCases, everyToolCase, faultCases, routingCases } from "./each-tool.ts";
import { type Space, scenariosOf } from "./explore/generate.ts";
import { caseOf } from "./explore/scenario.ts";
import { snapshotCases } from "./snapshot.ts";
import type { Subject } from "./subject.ts";

/** What cases are generated from: one variant of the backend, and the seeds. */
export type Search = Space & Pick<Subject, "snapshot" | "contract"> & { seeds: number[] };

interface GeneralSuite {
  /** It runs on each variant of the backend that is swept, and not only on the usual one. */
  sweeps?: true;
  /** Cases beside the written ones. */
  generate?(search: Search): Case[];
}

/** The suites of `cases/suites/`, which are about any server. A family adds cases to them, and suites of its own. */
export const GENERAL_SUITES: Record<string, GeneralSuite> = {
  catalog: {
    sweeps: true,
    // A server cannot offer a route that no schema serves, so each is named as untested.
    generate: ({ routes }) =>
      routes.flatMap(({ path, catalog_only }) =>
        catalog_only ? { id: `catalog/routes${path}`, steps: [{ call: path }] } : [],
      ),
  },
  routing: { sweeps: true, generate: routingCases },
  arguments: { generate: argumentCases },
  faults: { generate: faultCases },
  explore: { generate: (search) => search.seeds.flatMap((seed) => scenariosOf(search, seed).map(caseOf)) },
  ...Object.fromEntries(EXAMINED_SUITES.map((suite) => [suite, { generate: () => [witnessOf(suite)] }])),
  [SNAPSHOT_SUITE]: {
    generate: ({ snapshot, contract, ...offer }) =>
      snapshot ? snapshotCases(offer, contract.recordings, snapshot) : [],
  },
  http: {},
  slow: {},
  agents: { generate: everyToolCase },
  guards: {},
};

/** It stands for its whole suite, whose other cases depend on what the server lists. */
function witnessOf(suite: string): Case {
  const title = "The server shows a program";
  return { id: `${suite}/witness`, title, everyRevision: true, examines: {}, steps: [{ rpc: "tools/list" }] };
}

interface SuiteFolder {
  suite: string;
  path: string;
  /** The backend of the family that the folder belongs to. */
  writtenFor?: BackendKind;
}

let folders: SuiteFolder[] | undefined;

export function suiteFolders(suite?: string): SuiteFolder[] {
  folders ??= [undefined, ...builtInTargets()].flatMap((family) => {
    const parent = packagePath("cases", ...(family ? ["families", family] : []), "suites");
    if (!existsSync(parent)) return [];
    const writtenFor = family ? backendOf(loadTarget(family)) : undefined;
    return readdirSync(parent).map((name) => ({ suite: name, path: join(parent, name), writtenFor }));
  });
  return folders.filter((folder) => folder.suite === (suite ?? folder.suite));
}

/** The folders that a target adds for itself alone. */
export function ownSuiteFolders({ suiteFolders: parents = [] }: Pick<Target, "suiteFolders">): SuiteFolder[] {
  return parents.flatMap((parent) => {
    const entries = readdirSync(parent, { withFileTypes: true });
    const loose = entries.find((entry) => entry.isFile() && /\.ya?ml$/i.test(entry.name));
    if (loose)
      throw new InputError(
        `${join(parent, loose.name)}: is in no suite. Move it into a folder that is named after one.`,
      );
    return entries.filter((entry) => !entry.isFile()).map(({ name }) => ({ suite: name, path: join(parent, name) }));
  });
}

export function suiteNames(target: Pick<Target, "suiteFolders"> = {}): string[] {
  const inFolders = [...suiteFolders(), ...ownSuiteFolders(target)].map(({ suite }) => suite);
  return [...new Set([...defaultSuites({}), ...Object.keys(GENERAL_SUITES), ...inFolders])];
}

let usualSuites: string[] | undefined;

export function defaultSuites({ suites, answers }: Pick<Target, "suites" | "answers">): string[] {
  if (!suites) usualSuites ??= loadTarget(DEFAULT_TARGET).suites ?? [];
  return [...new Set([...(suites ?? usualSuites ?? []), ...(answers ? ["answers"] : [])])];
}

const written = new Map<string, { testCase: Case; writtenFor?: BackendKind }[]>();

export function writtenCases(suite: string): { testCase: Case; writtenFor?: BackendKind }[] {
  const cases =
    written.get(suite) ??
    suiteFolders(suite).flatMap(({ path, writtenFor }) =>
      loadOwnCases(path).map(({ value }) => ({ testCase: value, writtenFor })),
    );
  written.set(suite, cases);
  return cases;
}
