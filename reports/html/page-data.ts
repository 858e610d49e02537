// What the harness hands to the script of report.html. It holds types only, so that the script bundles no Node code.

import type { Effect } from "../../cases/format/vocabulary.ts";
import type { AgentMatrix } from "../agent-matrix.ts";
import type { AuditText } from "../audit-text.ts";
import type { Ratio } from "../bench-receipt.ts";
import type { CaseResult, Finding, Results, Status, Summary } from "../results.ts";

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
  audit?: { answers: AuditText[]; next: string | undefined } | undefined;
  summary: Summary;
  backend: string;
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

export interface CauseView {
  finding: Finding;
  ids: string[];
}

export interface CaseView extends CaseResult {
  /** Indexes into `timelines`. The calls of one guarded run share theirs. */
  timeline?: number;
  controlTimeline?: number;
  findingsLeftOut?: number;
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

export interface Row {
  line: number;
  ms: number;
  /** Absent for an event that is no message, such as the start of a step. */
  between?: [from: string, to: string];
  text: string;
  /** The size of the whole, where `text` is only its beginning. */
  size?: string;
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
  byCase: Map<string, Pick<CaseView, "timeline" | "controlTimeline">>;
  routes: RouteView[];
}

export interface BenchView {
  verdict: Verdict;
  facts: [label: string, value: string][];
  method: string[];
  scenarios: ScenarioView[];
}

export interface ScenarioView {
  name: string;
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
