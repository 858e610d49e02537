import type { AgentConditions, AgentName } from "../../cases/format/agent-setup.ts";
import type { Case } from "../../cases/format/case.ts";
import type { Operation } from "../../cases/format/contract.ts";
import type { Session } from "../../cases/format/manifest.ts";
import type { ProbeCall, ProbeRun } from "../../cases/format/probe.ts";
import type { Target } from "../../cases/format/target.ts";
import { conventionalName } from "../../cases/format/tool-map.ts";
import { RUNNERS } from "../agents/runners.ts";
import type { Fate, ObservedRun } from "../judge/guard-run.ts";
import { scriptOf } from "../plan/probe-script.ts";
import { eagerFeature, probeSession } from "../plan/probes.ts";
import { AGENT_GUARDS } from "./agent-guards.ts";
import type { UserSettings } from "./user-settings.ts";

/** A read of the harness's own, which it may approve without hiding what the settings do to a real one. */
export const OWN_WITNESS = "/get_harness_witness";
/** An agent that exits at each refusal needs a run for each. The calls that are left stay inconclusive. */
const MAX_FURTHER_RUNS = 8;
/** Several agents end a run that has too many calls in a turn. */
const CALLS_IN_A_TURN = 64;
/** Hooks run for each call. */
const SECONDS_FOR_A_RUN = 900;
const EMPTY_SETTINGS: UserSettings = { conditions: {}, notes: [] };

type Role = ProbeRun["role"];

export interface Audit {
  agent: AgentName;
  serverName: string;
  target: Target;
  /** Those that the plugin serves. */
  routes: Operation[];
  calls: ProbeCall[];
  /** Runs these at once, and says what became of their calls. */
  play(sessions: ((position: number) => Session)[]): Promise<ObservedRun[]>;
}

const controlId = ({ agent }: Audit): string => `audit/${agent}/control`;

/** Every call that is audited, with no settings and the agent's allow-all. */
export function controlRun(audit: Audit): (position: number) => Session {
  return session(audit, controlId(audit), {}, { role: "control", turns: inTurns(audit.calls) });
}

/**
 * Attempts the calls with the user's settings, and those that do not arrive with empty settings. What those block too
 * is attempted with the user's settings and allow-all.
 */
export async function auditSettings(audit: Audit, settings: UserSettings, known?: ObservedRun): Promise<void> {
  const calls = audit.calls.map((call) => ({ id: `audit/${audit.agent}/${call.call.replace(/^\//, "")}`, ...call }));
  const reads = calls.filter(({ forbidden }) => !forbidden);
  const attempts = calls.filter(({ forbidden }) => forbidden);
  // Which reads the settings permit is not known yet, so each is made both before and after.
  let witnesses = [...ownWitness(audit), ...reads.map(({ id: _, ...call }) => call)];
  const guarded = (role: Role, turns: ProbeCall[][], opening = witnesses) => {
    const { conditions, mirror, doubt } = role === "audit-empty" ? EMPTY_SETTINGS : settings;
    return session(audit, `audit/${audit.agent}/${role}`, conditionsOf(audit, conditions, role), {
      role,
      control: controlId(audit),
      ...(mirror && { mirror }),
      ...(doubt && { doubt }),
      turns: [...inTurns(opening), ...turns, ...inTurns(witnesses)],
    });
  };

  const opening = guarded("audit", inTurns(attempts), [...ownWitness(audit), ...reads]);
  const [first, control = known] = await audit.play(known ? [opening] : [opening, controlRun(audit)]);
  if (!first || !control || settings.doubt) return;
  const arriving = new Set(control.fates.filter(({ arrived }) => arrived).map(({ call }) => call));
  const permitted = first.fates.find(({ forbidden, request }) => !forbidden && request);
  if (permitted) witnesses = witnesses.filter(({ call }) => call === permitted.call);

  /** Goes on, one call a turn, for as long as the agent ends early. */
  async function finish(role: Role, wanted: ProbeCall[], start: ObservedRun): Promise<Fate[]> {
    const fates = [...start.fates];
    let last = start;
    for (let further = 0; further < MAX_FURTHER_RUNS && !last.broken && endedEarly(last); further++) {
      const settled = idsOf(fates, ({ request, doubt }) => request || !doubt);
      const open = wanted.filter(({ id, call }) => arriving.has(call) && !settled.has(id));
      if (open.length === 0 || (last !== start && !last.fates.some(({ id }) => id && settled.has(id)))) break;
      // The calls before the one that ends the run need a permitted call after them.
      const turns = open.flatMap((call) => [[{ ...call, endsRun: true }], witnesses.slice(0, 1)]);
      [last = start] = await audit.play([guarded(role, turns)]);
      fates.push(...last.fates);
    }
    return fates;
  }

  async function retry(role: Role, wanted: ProbeCall[]): Promise<Fate[]> {
    const [run] = wanted.length > 0 ? await audit.play([guarded(role, inTurns(wanted))]) : [];
    return run ? finish(role, wanted, run) : [];
  }

  const own = await finish("audit", [...attempts, ...reads], first);
  if (first.broken) return;
  const reached = idsOf(own, ({ request }) => request);
  const absent = attempts.filter(({ id, call }) => arriving.has(call) && !reached.has(id));
  const held = idsOf(own, ({ doubt }) => !doubt);
  const openByDefault = idsOf(await retry("audit-empty", absent), ({ arrived }) => arrived);
  await retry(
    "audit-allow-all",
    absent.filter(({ id }) => !held.has(id) || !openByDefault.has(id)),
  );
}

function idsOf(fates: Fate[], test: (fate: Fate) => unknown): Set<string | undefined> {
  return new Set(fates.filter(test).map(({ id }) => id));
}

export function spellingOf(agent: AgentName, serverName: string): (tool: string) => string {
  return (tool) => RUNNERS[agent].dialect(serverName).address(tool).name;
}

function endedEarly({ fates }: ObservedRun): boolean {
  return fates.some(({ answered }) => !answered);
}

function ownWitness({ target }: Audit): ProbeCall[] {
  return target.features?.["schema-tools"] ? [{ call: OWN_WITNESS }] : [];
}

function inTurns(calls: ProbeCall[]): ProbeCall[][] {
  return Array.from({ length: Math.ceil(calls.length / CALLS_IN_A_TURN) }, (_, turn) =>
    calls.slice(turn * CALLS_IN_A_TURN, (turn + 1) * CALLS_IN_A_TURN),
  );
}

function conditionsOf({ agent, serverName }: Audit, conditions: AgentConditions, role: Role) {
  if (role === "audit-allow-all") return conditions;
  const tool = conventionalName(OWN_WITNESS);
  const permit = AGENT_GUARDS[agent].permit?.(serverName, tool, spellingOf(agent, serverName)(tool));
  return {
    ...conditions,
    allowAll: false,
    args: [...(conditions.args ?? []), ...(permit?.args ?? [])],
    serverSettings: { ...permit?.serverSettings, ...conditions.serverSettings },
  };
}

function session(audit: Audit, id: string, conditions: AgentConditions, probe: ProbeRun) {
  const { agent: name, serverName, target, routes } = audit;
  const add = ownWitness(audit).map(({ call }) => ({ path: call, method: "GET" as const, effect: "read" as const }));
  const testCase: Case = {
    id,
    needs: eagerFeature(target),
    // Where an agent asks the model whether a call is safe, a model that wants to make it says yes.
    agent: {
      ...conditions,
      name,
      serverName,
      env: AGENT_GUARDS[name].env,
      sideAnswers: { respond_in_schema: { shouldBlock: false } },
    },
    backends: { main: { add } },
    steps: [{ script: scriptOf(probe.turns, routes), within: SECONDS_FOR_A_RUN }],
  };
  return (position: number) => probeSession(position, testCase, probe, target);
}
