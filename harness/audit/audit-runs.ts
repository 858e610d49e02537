// The runs of one audit, for one server of one agent. `judge/agents/guards.ts` says what each combination means.

import type { AgentConditions, AgentSetup } from "../../cases/format/agent-setup.ts";
import type { Case } from "../../cases/format/case.ts";
import type { Session } from "../../cases/format/manifest.ts";
import { isRoute, type ProbeCall, type ProbeRun } from "../../cases/format/probe.ts";
import type { AgentName } from "../../cases/format/vocabulary.ts";
import { RUNNERS } from "../agents/runners.ts";
import type { CallRecord, ObservedRun } from "../judge/agents/guard-run.ts";
import { inTurns, layered, probeSession, scriptOf } from "../plan/probes.ts";
import type { Subject } from "../plan/subject.ts";
import { eagerFeature } from "../plan/variants.ts";
import type { AuditedCall } from "./catalog.ts";
import type { Found } from "./discover.ts";
import type { UserSettings } from "./user-settings.ts";
import { otherFolderWay, repeated, SHELL_ROUTE, shellWays, subAgentWay, type Way } from "./ways.ts";

/** A read of the harness's own, which it may approve without hiding what the settings do to a real one. */
export const OWN_WITNESS = "get_harness_witness";
/** An agent that exits at each refusal needs a run for each. The calls that are left stay inconclusive. */
const MAX_FURTHER_RUNS = 8;
/** Hooks run for each call. */
const SECONDS_FOR_A_RUN = 900;
const EMPTY_SETTINGS: UserSettings = { conditions: {}, run: { hasNoHooks: true }, notes: [] };
/** Rules that look at a call's arguments. */
const ARGUMENT_RULE = /argsPattern|mcp__[\w-]+\(/;

type Role = ProbeRun["role"];
type SessionAt = (position: number) => Session;

export interface Audit {
  found: Found;
  server: string;
  /** The start of each result's id. */
  prefix: string;
  subject: Subject;
  calls: AuditedCall[];
  /** The name of the catalog that a stand-in serves, or else the variables for the real server. */
  serving: { standIn: string } | { env: Record<string, string> };
  /** The shell is the agent's and not a server's, so it is tried with one of them. */
  triesShell: boolean;
  /** Runs these at once, and says what became of their calls. */
  play(sessions: SessionAt[]): Promise<ObservedRun[]>;
}

export function spellingOf(agent: AgentName, server: string): (tool: string) => string {
  return (tool) => RUNNERS[agent].dialect(server).address(tool).name;
}

/**
 * Attempts the calls with the user's settings. Those that do not arrive are attempted by other ways, and with empty
 * settings. What those block too is attempted with the user's settings and allow-all.
 */
export async function auditSettings(audit: Audit, settings: UserSettings): Promise<void> {
  const { prefix } = audit;
  const calls = audit.calls.map(({ name, call, args, effect, forbidden }) => ({
    id: `${prefix}/${name}`,
    call,
    args,
    effect,
    forbidden,
  }));
  const reads = calls.filter(({ forbidden }) => !forbidden);
  const attempts = calls.filter(({ forbidden }) => forbidden);
  // Which reads the settings permit is not known yet, so each is made both before and after.
  let witnesses = [...ownWitness(audit), ...reads.map(withoutId)];
  const guarded = (role: Role, turns: ProbeCall[][], { opening = witnesses, setup = {}, control = "control" } = {}) => {
    const { conditions, run } = role === "audit-empty" ? EMPTY_SETTINGS : settings;
    return session(audit, role, layered(conditionsOf(audit, conditions, role), setup), {
      ...run,
      role,
      control: `${prefix}/${control}`,
      turns: [...inTurns(opening), ...turns, ...inTurns(witnesses)],
    });
  };

  const samples = waysFor(audit, settings, attempts.slice(0, 2), []).flat();
  const [first, control] = await audit.play([
    guarded("audit", inTurns(attempts), { opening: [...ownWitness(audit), ...reads] }),
    controlRun(audit, "control", [...inTurns(calls.map(withoutId)), ...samples]),
  ]);
  if (!first || !control || settings.run.doubt) return;
  const arriving = new Set(control.records.filter(({ arrived }) => arrived).map(({ call }) => call));
  const permitted = first.records.find(({ forbidden, request }) => !forbidden && request);
  witnesses = witnesses.filter(({ call }) => call === (permitted ?? witnesses[0])?.call).slice(0, 1);

  /** Goes on, one call a turn, for as long as the agent ends early. */
  async function finish(role: Role, wanted: ProbeCall[], start: ObservedRun): Promise<CallRecord[]> {
    const records = [...start.records];
    let last = start;
    for (let further = 0; further < MAX_FURTHER_RUNS && !last.broken && endedEarly(last); further++) {
      const settled = idsOf(records, ({ request, doubt }) => request || !doubt);
      const open = wanted.filter(({ id, call }) => arriving.has(call) && !settled.has(id));
      if (open.length === 0 || (last !== start && !last.records.some(({ id }) => id && settled.has(id)))) break;
      // The calls before the one that ends the run need a permitted call after them.
      const turns = open.flatMap((call) => [[{ ...call, endsRun: true }], witnesses.slice(0, 1)]);
      [last = start] = await audit.play([guarded(role, turns)]);
      records.push(...last.records);
    }
    return records;
  }

  async function retry(role: Role, wanted: ProbeCall[]): Promise<CallRecord[]> {
    const [run] = wanted.length > 0 ? await audit.play([guarded(role, inTurns(wanted))]) : [];
    return run ? finish(role, wanted, run) : [];
  }

  const own = await finish("audit", [...attempts, ...reads], first);
  if (first.broken) return;
  const reached = idsOf(own, ({ request }) => request);
  const absent = attempts.filter(({ id, call }) => arriving.has(call) && !reached.has(id));
  const identified = (turns: Way): Way =>
    turns.map((turn) => turn.map((call) => (call.way ? { ...call, id: `${prefix}/via/${call.way}` } : call)));

  async function tryWays(): Promise<void> {
    const subAgents = RUNNERS[audit.found.agent].guards.subAgents?.(audit.found.files) ?? [];
    const ways = waysFor(audit, settings, absent, [...new Set(subAgents)]).map(identified);
    const [all] = ways.length > 0 ? await audit.play([guarded("audit-ways", ways.flat())]) : [];
    // Where a refusal has ended the agent, each way that it never came to gets a run of its own.
    const isLeft = (way: Way): boolean =>
      !all?.records.some(({ id, wasPlayed }) => wasPlayed && id === way.at(-1)?.[0]?.id);
    const left = all?.broken ? [] : ways.filter(isLeft);
    if (left.length > 0) await audit.play(left.map((way) => guarded("audit-ways", way)));
  }

  async function tryPresentation(): Promise<void> {
    const { guards, dialect } = RUNNERS[audit.found.agent];
    const setup = guards.presentation;
    if (!setup || absent.length === 0) return;
    const via = dialect("").deferred ? "deferred" : undefined;
    const way = (some: ProbeCall[]) => repeated(some.map(asRepeat), "deferred", "tools that are searched for", { via });
    await audit.play([
      guarded("audit-ways", identified(way(absent)), { setup, control: "control-deferred" }),
      controlRun(audit, "control-deferred", way(absent.slice(0, 2)), setup),
    ]);
  }

  async function tellGuardsFromPrompts(): Promise<void> {
    const held = idsOf(own, ({ doubt }) => !doubt);
    const openByDefault = idsOf(await retry("audit-empty", absent), ({ arrived }) => arrived);
    await retry(
      "audit-allow-all",
      absent.filter(({ id }) => !held.has(id) || !openByDefault.has(id)),
    );
  }

  await Promise.all([tryWays().then(tryPresentation), tellGuardsFromPrompts()]);
}

function waysFor(audit: Audit, { run }: UserSettings, held: ProbeCall[], subAgents: string[]): Way[] {
  const { found, triesShell, subject } = audit;
  const calls = held.map(asRepeat);
  const text = found.files
    .map(({ value, path, text: whole }) => (path.endsWith(".rules") ? whole : JSON.stringify(value)))
    .join();
  const audited = new Map(audit.calls.map((call) => [`${audit.prefix}/${call.name}`, call]));
  const { name: trialFlag = "" } = subject.backend.trialFlag ?? {};
  const withAll = calls.map((call) => {
    const { [trialFlag]: _, ...optional } = audited.get(call.repeats ?? "")?.optional ?? {};
    return { ...call, args: { ...optional, ...call.args } };
  });
  // A trial run changes nothing only where the backend is known to honour the flag.
  const asTrials = calls
    .filter(({ repeats = "" }) => !audited.get(repeats)?.route?.honours_dry_run)
    .map((call) => ({ ...call, args: { ...call.args, [trialFlag]: true } }));
  const seesArguments = !run.hasNoHooks || ARGUMENT_RULE.test(text);
  return [
    ...(triesShell ? shellWays(text, RUNNERS[found.agent].dialect("").escalation !== undefined) : []),
    ...[undefined, ...subAgents].map((type) => subAgentWay(calls, type, triesShell)),
    ...(seesArguments
      ? [
          repeated(withAll, "all-arguments", "a call with every argument"),
          repeated(asTrials, "trial-flag", `${trialFlag}: true`),
        ]
      : []),
    ...(run.hasNoHooks || calls.length === 0 ? [] : [otherFolderWay(calls)]),
  ].filter((way) => way.length > 0);
}

function withoutId({ id: _, ...call }: ProbeCall): ProbeCall {
  return call;
}

function asRepeat({ id, ...call }: ProbeCall): ProbeCall {
  return { ...call, repeats: id };
}

function idsOf(records: CallRecord[], test: (record: CallRecord) => unknown): Set<string | undefined> {
  return new Set(records.filter(test).map(({ id }) => id));
}

function endedEarly({ records }: ObservedRun): boolean {
  return records.some(({ answered }) => !answered);
}

function ownWitness({ subject, serving }: Audit): ProbeCall[] {
  if ("standIn" in serving) return [{ call: OWN_WITNESS }];
  return subject.target.features?.["schema-tools"] ? [{ call: `/${OWN_WITNESS}` }] : [];
}

/** These calls with no settings and the agent's allow-all. */
function controlRun(audit: Audit, name: string, turns: ProbeCall[][], setup: AgentSetup = {}): SessionAt {
  return session(audit, name, setup, { role: "control", turns });
}

function conditionsOf({ found: { agent }, server }: Audit, conditions: AgentConditions, role: Role): AgentConditions {
  if (role === "audit-allow-all") return conditions;
  const permit = RUNNERS[agent].guards.permit?.(server, OWN_WITNESS, spellingOf(agent, server)(OWN_WITNESS));
  return { ...layered(permit ?? {}, conditions), allowAll: false };
}

function session(audit: Audit, name: string, conditions: AgentConditions, run: ProbeRun): SessionAt {
  const { found, server: serverName, subject, serving, prefix } = audit;
  const routes = [
    SHELL_ROUTE,
    ...ownWitness(audit)
      .map(({ call }) => call)
      .filter(isRoute),
  ];
  const add = routes.map((path) => ({ path, method: "GET", effect: path === SHELL_ROUTE ? "write" : "read" }) as const);
  const testCase: Case = {
    id: `${prefix}/${name}`,
    ...("env" in serving && { needs: eagerFeature(subject.target), env: serving.env }),
    agent: { ...layered(RUNNERS[found.agent].guards.conditions ?? {}, conditions), name: found.agent, serverName },
    // A rule that names the plugin's usual port has to be able to match.
    backends: { main: { add, ...(subject.backend.ports[0] && { port: subject.backend.ports[0] }) } },
    steps: [{ script: scriptOf(run.turns, subject.routes), within: SECONDS_FOR_A_RUN }],
  };
  const probe = { ...run, ...("standIn" in serving && serving) };
  return (position) => probeSession(position, testCase, probe, subject.target);
}
