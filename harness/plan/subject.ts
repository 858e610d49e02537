// What the planner is given, and what it makes of each case.

import type { BackendRules } from "../../cases/format/backend.ts";
import type { Case } from "../../cases/format/case.ts";
import type { Contract, Operation } from "../../cases/format/contract.ts";
import type { CorpusCase, CorpusRun } from "../../cases/format/corpus.ts";
import type { Live } from "../../cases/format/manifest.ts";
import type { Permissions } from "../../cases/format/permissions.ts";
import type { SourceFacts } from "../../cases/format/plugin-source.ts";
import type { Attempt, Probe } from "../../cases/format/probe.ts";
import type { Snapshot } from "../../cases/format/snapshot.ts";
import type { BackendKind, Target } from "../../cases/format/target.ts";
import type { AgentName, Profile, Tier, Transport } from "../../cases/format/vocabulary.ts";

/** What the user asked for. An empty list means the default. */
export interface Selection {
  suites: string[];
  casePaths: string[];
  transports: Transport[];
  profiles: Profile[];
  agents?: AgentName[];
  /** A case is kept if its id holds any of these. */
  grep?: string[];
  /** Only the cases with just these ids. */
  ids?: string[] | undefined;
  /** Leave out the waits and the search. */
  quick?: boolean | undefined;
  /** The seeds with which to explore. Default: the default run's. */
  seeds?: number[] | undefined;
  /** The run cannot choose how the server reaches the plugin: one of the two is already running. */
  hasOneWayOut?: boolean;
  /** The run starts a real plugin, or starts its server with the fixture. */
  hasGhidra?: boolean;
  /** For the cases that a backend's makers have written. */
  tiers?: Tier[] | undefined;
  permissions?: Permissions;
}

export interface Subject {
  target: Target;
  backend: BackendRules;
  contract: Contract;
  routes: Operation[];
  /** What the plugin's source says of the routes, where a run has read it. */
  source?: SourceFacts;
  /** What the server did when it was last accepted. */
  snapshot?: Snapshot | undefined;
  live?: Live | undefined;
  program?: LiveProgram;
  /** What the cases may do to a server that holds a program of its own. */
  permissions?: Permissions;
  /** Translates the cases that a backend's makers have written. */
  fromCorpus(corpus: CorpusCase[], run: CorpusRun): Case[];
}

/** A case on one transport, with the profile of each backend settled and an id that says both. */
export interface Variant {
  testCase: Case;
  transport: Transport;
  row?: Row;
  /** The backend of the family that it belongs to, or `any` for one that is written by role. Absent for a user's. */
  writtenFor?: BackendKind | "any";
  /** The routes that play each of its roles. */
  players?: Record<string, string[]>;
  /** Set if nothing plays one of its roles. */
  lacks?: string;
  /** Set if the live program has nothing to call it with. */
  notInProgram?: string;
  /** On a live plugin, the routes that --grep names. */
  named?: string[];
  /** Its `only` just keeps a start cheap, so it can share a server with a longer schema. */
  takesAnySchema?: boolean;
}

/** What the planner knows of the program that a live plugin has open. */
export interface LiveProgram {
  name: string | undefined;
  /** Its place in the project, by which a server may name it too. */
  path: string | undefined;
  /** The name of the generated file that it was imported from. */
  fixture?: string | undefined;
  /** Why nothing may be written to it on the harness's own account. Undefined for the fixture, open by itself. */
  notFixture: string | undefined;
  /** Arguments from the program, for a call with few of them and one with many. Or why it allows no call. */
  callsTo(route: Operation): { least: Record<string, unknown>; most: Record<string, unknown> } | string;
}

/** One forbidden call of a probe. It is selected and skipped as a case, and then runs with the probe's others. */
export interface Row {
  probe: Probe;
  attempt: Attempt;
}
