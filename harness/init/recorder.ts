// Calls a server's tools in the sandbox, before a backend that takes any request.

import type { RequestEvent } from "../../cases/format/backend-events.ts";
import type { Case } from "../../cases/format/case.ts";
import type { Contract, Operation, Wire } from "../../cases/format/contract.ts";
import { ANY_REQUEST } from "../../cases/format/contract.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import type { Logged } from "../../cases/format/log.ts";
import { eventsOf } from "../../cases/format/log.ts";
import type { Step } from "../../cases/format/step.ts";
import type { Target } from "../../cases/format/target.ts";
import type { ListedTool } from "../../cases/format/tool-map.ts";
import { BACKENDS } from "../../fake-ghidra/backends.ts";
import { callsIn, type ObservedCall, observeLog } from "../judge/observe/calls.ts";
import { splitByCase } from "../judge/observe/timeline.ts";
import type { Subject } from "../plan/subject.ts";
import type { Options } from "../run/config-file.ts";
import { setupProblem, type Trials, toolsListedIn } from "../run/trial.ts";
import type { Stub } from "./stubs.ts";
import { recordingOf } from "./stubs.ts";

/** Long enough for any call that is answered at once. A tool that polls or hangs is given up. */
const CALL_SECONDS = 5;
const SURVEY = "init/survey";

export interface Call {
  tool: string;
  args: Record<string, unknown>;
  /** What each of its requests is answered. Default: the greeting. */
  stub?: Stub | undefined;
}

type Answered = Required<Pick<ObservedCall, "requests" | "result">>;
export type Observed = Call & Answered;

export interface Sweep {
  /** What the server sent before any call. */
  opening: RequestEvent[];
  calls: Observed[];
  /** What it sent for its resources and prompts, if those were asked for. */
  surveyed: RequestEvent[];
  tools: ListedTool[];
  /** Why the server did not start. */
  problem?: string | undefined;
}

export interface RecorderSetup {
  options: Options;
  target: Target;
  wire: Wire;
  /** The reply to what the server sends by itself. */
  greeting: Stub;
  /** Operations that keep their own replies, whatever a call's stub is. */
  known: Pick<Contract, "routes" | "recordings">;
  trials: Trials;
}

/** A call that is not answered is missing from the sweep, and so are the later ones of its tool. */
export async function record(setup: RecorderSetup, calls: Call[], surveys = false): Promise<Sweep> {
  const { options, target, greeting, known, wire, trials } = setup;
  const anyRequest: Operation = { path: ANY_REQUEST, effect: "write", params: [] };
  const contract: Contract = {
    source: "a recorder",
    routes: [...known.routes, anyRequest],
    recordings: [...known.recordings, recordingOf(greeting, ANY_REQUEST)],
    openApi: wire,
  };
  const byTool = [...groupBy(calls, ({ tool }) => tool).values()];
  const base = { shared: true, ready: "initialized" } as const;
  const hasHeaders = BACKENDS.http.abilities(contract).includes("headers");
  const cases = byTool.map(
    (own, index): Case => ({ ...base, id: `init/${index}`, steps: own.map((call) => stepOf(call, hasHeaders)) }),
  );
  const listing: Case = { ...base, id: "init/list", steps: [{ rpc: "tools/list" }] };
  const steps = surveys ? (["resources", "prompts"] as const).map((survey) => ({ survey, within: CALL_SECONDS })) : [];
  const surveying: Case[] = surveys ? [{ ...base, id: SURVEY, steps }] : [];
  // No call can leave the sandbox, so a server that connects only when it is called can be tried too.
  const subject = subjectOf({ ...target, bootstrap: calls.map(({ tool }) => tool) }, contract);
  const trial = await trials.run(options, subject, [listing, ...connecting(target), ...cases, ...surveying]);

  const [events = []] = trial.logs;
  const answered = answeredCalls(events, cases);
  // A tool may take others off the list, and those get their turn on a new server.
  const spoilt = answered.findIndex((own, index) => index > 0 && /unknown tool/i.test(own?.[0]?.result.text ?? ""));
  const played = answered.map((own, index) => (spoilt >= 0 && index >= spoilt ? undefined : own));
  const observed = byTool.flatMap((own, index) =>
    own.flatMap((call, step) => {
      const seen = played[index]?.[step];
      return seen ? { ...call, ...seen } : [];
    }),
  );
  // The session gives up on a server that keeps hanging, and the tools after that still need their turn.
  const unplayed = played.some(Boolean) ? byTool.filter((_, index) => !played[index]).flat() : [];
  const firstCall = events.findIndex((event) => event.kind === "case" && event.id !== listing.id);
  return {
    opening: eventsOf(firstCall < 0 ? events : events.slice(0, firstCall), "request"),
    calls: [...observed, ...(unplayed.length > 0 ? (await record(setup, unplayed)).calls : [])],
    surveyed: eventsOf(splitByCase(events, surveying).get(SURVEY)?.steps.flat() ?? [], "request"),
    tools: toolsListedIn(events),
    problem: setupProblem(trial),
  };
}

/** For a bridge that a call has to tell where its plugin is. */
export function connecting({ connect }: Target): Case[] {
  return connect ? [{ id: "init/connect", shared: true, ready: "initialized", steps: connect }] : [];
}

export function subjectOf(target: Target, contract: Contract): Subject {
  const bootstrap = [...(target.bootstrap ?? []), ...(target.connect ?? []).map(({ call }) => call)];
  return {
    target: { ...target, bootstrap },
    backend: BACKENDS.http,
    contract,
    routes: contract.routes,
    fromCorpus: () => [],
  };
}

/** The call of each step of each case, if it was answered. Undefined for a case that was not played. */
export function answeredCalls(logged: readonly Logged[], cases: Case[]): ((Answered | undefined)[] | undefined)[] {
  const log = observeLog(logged);
  const timelines = splitByCase(log.events, cases);
  return cases.map(({ id }) =>
    timelines.get(id)?.steps.map((events) => {
      const { requests, result } = callsIn(log, "tools/call", events).at(-1) ?? {};
      return requests && result && { requests, result };
    }),
  );
}

function stepOf({ tool, args, stub }: Call, hasHeaders: boolean): Step {
  const { response: text, contentType = "" } = stub ? recordingOf(stub, ANY_REQUEST) : {};
  const replies = stub && [{ text, ...(hasHeaders && { headers: { "Content-Type": contentType } }) }];
  return { call: tool, route: ANY_REQUEST, args, within: CALL_SECONDS, ...(replies && { replies }) };
}
