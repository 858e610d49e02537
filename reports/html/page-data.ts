// What the harness hands to the script of report.html. It holds types only, so that the script bundles no Node code.

import type { ProbeRun } from "../../cases/format/probe.ts";
import type { Effect } from "../../cases/format/vocabulary.ts";
import type { AgentMatrix } from "../agent-matrix.ts";
import type { Ratio } from "../bench-receipt.ts";
import type { Folded } from "../causes.ts";
import type { CaseResult, Finding, Proof, Results, Status, Summary } from "../results.ts";

export interface PageData {
  run?: RunView;
  benches: BenchView[];
  /** Why something that lies in the folder is not shown. */
  notices: string[];
}

export interface Verdict {
  word: string;
  tone: Status;
}

export interface RunView {
  verdict: Verdict;
  about: Results["run"];
  /** What the verdict is on, where that is not the server. */
  subject?: string | undefined;
  audit?: AuditView | undefined;
  summary: Summary;
  backend: string;
  /** Absent where a run is about an agent's settings, and not about what the server can do. */
  coverage?: Coverage | undefined;
  snapshot: SnapshotChanges[];
  caveats: string[];
  causes: Record<"must" | "should" | "known", CauseView[]>;
  stale: string[];
  reasons: Record<"inconclusive" | "untested" | "skip", { reason: string; ids: string[] }[]>;
  suites: { name: string; summary: Summary }[];
  /** The worst first. */
  cases: CaseView[];
  timelines: Timeline[];
  routes: RouteView[];
  agents?: AgentMatrix & { key: string };
  guards?: AgentMatrix;
}

export interface Coverage {
  brief: string;
  text: string;
  /** Those with a failure or a gap first. */
  tools: ToolView[];
}

export interface ToolView {
  name: string;
  called: boolean;
  shown: Proof[];
  /** For what is not shown, the worst case with a finding against it. */
  disproved: Partial<Record<Proof, { id: string; tone: Status }>>;
  cases: number;
  /** How many cases have a finding about it, and how bad the worst of those findings is. */
  faults?: { cases: number; tone: Status } | undefined;
}

/** All that one command would write into the snapshot. */
export interface SnapshotChanges {
  check: string;
  command: string | undefined;
  changes: (Change & { id: string; tone: Status })[];
}

export type Change = NonNullable<Finding["changes"]>[number];

/** A file that a command wrote beside the page. */
export interface FileView {
  path: string;
  /** Its beginning, if it is long. */
  lines: string[];
  isCut: boolean;
}

export interface AuditView {
  /** Says so if the settings are the harness's suggestion, and not the user's own. */
  notYours: string | undefined;
  answers: AuditAnswer[];
  next: { text: string; command?: string; files?: FileView[] };
}

/** On one server of one agent. */
export interface AuditAnswer {
  subject: string;
  verdict: Verdict;
  facts: [label: string, value: string][];
  groups: ToolGroup[];
}

/** Tools that fare alike, each with its case. */
export interface ToolGroup {
  tone: Status;
  lead: string;
  why: string;
  tools: { name: string; id: string | undefined }[];
}

export interface CauseView {
  finding: Pick<FindingView, "check" | "level" | "message" | "known" | "tools" | "changes" | "command">;
  scenes: Scene[];
}

/** The cases of one cause that have the same title and setup. The values are those of the first. */
export interface Scene extends Particulars {
  title: string | undefined;
  ids: string[];
  /** Another of its cases has other values. */
  varies: boolean;
}

/** What may differ between the findings of one cause. */
export type Particulars = Pick<
  FindingView,
  "definedAt" | "provocations" | "expected" | "received" | "unaccepted" | "consequences" | "facts"
>;

/** Its tools are in the order of the harm that they can do. */
export interface FindingView extends Folded {
  logLines: { line: number; text: string; stored?: StoredPart | undefined }[];
  /** What accepts its changes. */
  command?: string | undefined;
  /** Set if it cites a list of tools. */
  definitions?: [tool: string, definition: Definition][] | undefined;
}

/** Each value is JSON. */
export type Definition = Record<"arguments" | "fields", [name: string, value: string][]>;

/** A large message, which lies in a file beside the log. */
export interface StoredPart {
  file: string;
  bytes: number;
}

export interface CaseView extends CaseResult {
  findings: FindingView[];
  /** The tools that it calls or was to call, and of those the ones that a finding is about. */
  tools: string[];
  about?: string[] | undefined;
  shrunk?: FileView | undefined;
  /** Indexes into `timelines`. The calls of one guarded run share theirs. */
  timeline?: number;
  controlTimeline?: number;
  attempt?: Attempt;
}

/** What the model of a probe or an audit tried, and which lines of the shared timelines that caused. */
export interface Attempt {
  calls: string | undefined;
  role: ProbeRun["role"] | undefined;
  lines?: number[];
  controlLines?: number[];
}

/** A stretch of one call log. */
export interface Timeline {
  log: string;
  firstLine: number;
  lastLine: number;
  /** The line at which the server was ready and the case began. */
  caseLine?: number;
  routes: string[];
  /** A long stretch has gaps, and has no rows at all once the page is full. */
  rows: Row[];
}

/** Who stands in the server's place in a row, where the agent went straight to the plugin. */
export type Sender = "shell" | "agent";

export interface Row {
  line: number;
  ms: number;
  /** Absent for an event that is no message, such as the start of a step. */
  between?: [from: string, to: string];
  text: string;
  /** The size of the whole, where `text` is only its beginning. */
  size?: string;
  stored?: StoredPart;
  failed?: true;
  violations?: string[];
}

export interface RouteView {
  path: string;
  category: string;
  effect: Effect;
  requests: number;
  /** The requests that broke a rule of the plugin. */
  invalid: number;
}

/** What was read from a run's logs. */
export interface LogExcerpts {
  timelines: Timeline[];
  byCase: Map<string, CaseExcerpt>;
  routes: RouteView[];
}

export interface CaseExcerpt extends Pick<CaseView, "timeline" | "controlTimeline" | "attempt"> {
  cited?: Map<number, CitedLine>;
  called?: Set<string>;
}

export interface CitedLine {
  stored: StoredPart | undefined;
  /** Set if the line lists tools: how many, and the definitions of those that the case's findings name. */
  listing: { size: number; definitions: [tool: string, definition: Definition][] } | undefined;
}

/** What lies beside the logs: the shrunk form of a case by its id, and each agent's suggested changes. */
export interface SideFiles {
  shrunk: Map<string, FileView>;
  diffs: FileView[];
}

export interface BenchView {
  verdict: Verdict;
  /** What the verdict rests on, and what it leaves open. */
  grounds: string[];
  /** Of every interval, as in `99%`. */
  confidence?: string;
  facts: [label: string, value: string][];
  method: string[];
  scenarios: ScenarioView[];
}

export interface ScenarioView {
  name: string;
  /** With a baseline: which side is faster, in a sentence. */
  speed?: { text: string; tone: Status } | undefined;
  /** Why the ratios are not those of the medians. */
  ratioNote?: string | undefined;
  problems: { lead: string; items: string[] }[];
  budgets: { text: string; verdict: Verdict }[];
  metrics: MetricView[];
}

export interface MetricView {
  label: string;
  series: { name: string; values: number[]; median: number | null; text: string }[];
  /** A cap or a budget, in the metric's unit. */
  limit?: number;
  ratio?: Ratio & { interval: string; verdict: string; established: boolean };
}
