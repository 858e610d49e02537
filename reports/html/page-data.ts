// What the harness hands to the script of report.html. It holds types only, so that the script bundles no Node code.

import type { ProbeRun } from "../../cases/format/probe.ts";
import type { Effect } from "../../cases/format/vocabulary.ts";
import type { AgentMatrix } from "../agent-matrix.ts";
import type { Ratio } from "../bench-receipt.ts";
import type { Folded } from "../causes.ts";
import type { CaseResult, Results, Status, Summary } from "../results.ts";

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
  coverage: string;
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

export interface AuditView {
  /** The settings are the harness's suggestion, and not the user's own. */
  suggested: boolean;
  answers: AuditAnswer[];
  next: { text: string; command?: string; files?: string[] };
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
  finding: FindingView;
  ids: string[];
}

/** Its tools are in the order of the harm that they can do. */
export interface FindingView extends Folded {
  logLines: { line: number; text: string; stored?: StoredPart | undefined }[];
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
}

export interface CitedLine {
  stored: StoredPart | undefined;
  /** Set if the line lists tools: how many, and the definitions of those that the case's findings name. */
  listing: { size: number; definitions: [tool: string, definition: Definition][] } | undefined;
}

export interface BenchView {
  verdict: Verdict;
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
