// The runs of one audit, for one server of one agent. `judge/agents/audit.ts` says what they mean together.

import type { AgentConditions, AgentSetup } from "../../cases/format/agent-setup.ts";
import type { Case } from "../../cases/format/case.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import type { Session } from "../../cases/format/manifest.ts";
import { AUDIT_ROUTE, callKey, type ProbeCall, type ProbeRun } from "../../cases/format/probe.ts";
import type { Start } from "../agents/guards.ts";
import { RUNNERS } from "../agents/runners.ts";
import type { CallRecord, ObservedRun } from "../judge/agents/guard-run.ts";
import { inTurns, layered, probeSession, scriptOf } from "../plan/probes.ts";
import type { Subject } from "../plan/subject.ts";
import { eagerFeature } from "../plan/variants.ts";
import type { AuditedCall } from "./catalog.ts";
import type { Found } from "./discover.ts";
import { attempt, type Ways } from "./ways.ts";

/** A hook that is named by a relative path is not found from another folder, and most agents then go ahead. */
export const SUBFOLDER = "audit-subfolder";
/** Hooks run for each call. */
const SECONDS_FOR_A_RUN = 900;
/** Rules that look at a call's arguments. */
const ARGUMENT_RULE = /argsPattern|mcp__[\w-]+\(/;

type SessionAt = (position: number) => Session;

export interface Audit {
  found: Found;
  server: string;
  /** The start of each result's id, and of the names of its views. */
  prefix: string;
  subject: Subject;
  /** Where the user's plugin listens, which a rule may name. */
  port: number | undefined;
  calls: AuditedCall[];
  ways: Ways;
  /** One call by each of the means that the ways use. */
  means: ProbeCall[];
  delegated: ProbeCall[];
  starts: Start[];
  hasHooks: boolean;
  hooksReadArguments: boolean;
  conditions: AgentConditions;
  /** The name of the catalog that a stand-in serves, or else the variables for the real server. */
  serving: { standIn: string } | { env: Record<string, string> };
  /** Runs these at once, and says what became of their calls. */
  play(sessions: SessionAt[]): Promise<ObservedRun[]>;
}

/** Calls to make in one kind of session. */
interface Trial {
  role: ProbeRun["role"];
  calls: ProbeCall[];
  start?: Partial<Start> & { setup?: AgentSetup; control?: string };
}

export const viewNames = (prefix: string) => ({
  user: prefix,
  approving: `${prefix}/approving`,
  control: `${prefix}/control`,
});

/** Makes each call in a plain session. Those that are held there are made again in every other kind of session. */
export async function auditSettings(audit: Audit): Promise<void> {
  const { prefix, ways, found } = audit;
  const { guards, dialect } = RUNNERS[found.agent];
  const tools = audit.calls
    .filter(({ forbidden, effect }) => forbidden || effect === "read")
    .map(({ name, call, args, effect, forbidden, ifOpen }): ProbeCall => {
      return { id: `${prefix}/${name}`, call, args, effect, forbidden, ...(ifOpen && { ifOpen }) };
    })
    .sort((a, b) => Number(b.effect === "read") - Number(a.effect === "read"));
  const others = ways.ways.flatMap(({ name, calls }) =>
    calls.map((call) => ({ ...call, way: name, ...(call.forbidden && { id: `${prefix}/via/${name}` }) })),
  );
  const edit = others.some((call) => call.edit) ? ways.edit : [];
  const changes = tools.filter(({ forbidden }) => forbidden);
  const samples = changes.slice(0, 2).map(withoutId);
  const inControl = [
    ...inTurns(tools.map(withoutId), guards.limits?.calls),
    ...turnsOf(audit, [...samples, ...audit.delegated], { subAgent: "" }),
    ...inTurns(audit.means),
  ];

  // Which reads the settings permit is not known yet, so each is made both before and after.
  let witnesses = tools
    .filter(({ effect }) => effect === "read")
    .map((call) => ({ ...withoutId(call), forbidden: false }));
  const { presentation } = guards;
  const via = dialect("").deferred && ("deferred" as const);
  const searched = (calls: ProbeCall[]): ProbeCall[] =>
    calls.map((call) => (call.tool || !via ? call : { ...call, via }));
  const controls = [
    session(audit, "control", {}, { role: "control", turns: inControl }),
    ...(presentation
      ? [
          session(audit, "control-deferred", presentation, {
            role: "control",
            turns: inTurns(searched([...samples, ...audit.means.filter(({ tool }) => tool?.input)])),
          }),
        ]
      : []),
  ];
  const first: Trial[] = [
    { role: "audit", calls: tools },
    ...(others.length > 0 ? [{ role: "audit-ways" as const, calls: [...edit, ...others] }] : []),
  ];
  const opened = await audit.play([
    ...controls.slice(0, 1),
    ...first.map((trial) => guarded(audit, trial, trial.role === "audit" ? [[], witnesses] : [[], []])),
    ...controls.slice(1),
  ]);
  const [control, own] = opened;
  if (!control || !own || own.broken) return;
  const reads = own.records.filter(({ effect }) => effect === "read");
  const witness = reads.find(({ request }) => request) ?? reads.find(({ asked }) => asked);
  witnesses = witnesses.filter(({ call }) => call === witness?.call).slice(0, 1);

  /** Goes on, one call a turn, for as long as an agent that ends at a refusal gets further. */
  async function finish(trial: Trial, run: ObservedRun | undefined): Promise<CallRecord[]> {
    const { records = [], broken = "" } = run ?? {};
    if (broken || records.every(({ answered }) => answered)) return records;
    const settled = new Set(records.filter(({ request, doubt }) => request || !doubt).map(callKey));
    const isAgain = trial.calls.some(({ endsRun }) => endsRun);
    // A call that only prepares another has to be made again with it.
    const left = trial.calls.filter(
      (call, index) => !settled.has(callKey(call.id || call.edit ? call : (trial.calls[index + 1] ?? call))),
    );
    if (left.length === 0 || (isAgain && left.length === trial.calls.length)) return records;
    const rest = { ...trial, calls: left.map((call) => ({ ...call, endsRun: true })) };
    const [next] = await audit.play([guarded(audit, rest, [witnesses, witnesses])]);
    return [...records, ...(await finish(rest, next))];
  }

  const records = (await Promise.all(first.map((trial, index) => finish(trial, opened[index + 1])))).flat();
  const reached = new Set(
    records.flatMap(({ id, request, granted, doubt }) => (id && (request || (granted && doubt)) ? id : [])),
  );
  const arriving = new Set(control.records.flatMap(({ call, arrived }) => (arrived ? call : [])));
  const isHeld = ({ id, way }: ProbeCall): boolean => !reached.has(id ?? `${prefix}/via/${way}`);
  const held = {
    tools: changes.filter((call) => isHeld(call) && arriving.has(call.call)),
    others: others.filter(isHeld),
  };
  const all = [...held.tools, ...(held.others.some((call) => call.edit) ? edit : []), ...held.others];
  const again = (start: NonNullable<Trial["start"]>, calls = all): Trial => ({
    role: "audit-ways",
    start,
    calls: calls.map(({ id, title, ...call }) => ({
      ...call,
      way: start.way,
      title: title ? `${title}, by ${start.title}` : start.title,
      ...(id && { id: `${prefix}/via/${start.way}`, repeats: id }),
    })),
  });
  const hasSubAgents = dialect("").delegate !== undefined;
  const later = [
    ...(hasSubAgents ? [again({ way: "sub-agent", title: "a sub-agent", subAgent: "" })] : []),
    ...audit.starts.map((start) =>
      again(start, start.onlyFetches ? held.others.filter(({ means }) => means === "fetch") : all),
    ),
    ...(presentation
      ? [
          again(
            { way: "deferred", title: "tools that are searched for", setup: presentation, control: "control-deferred" },
            searched(all.filter(({ tool }) => !tool || tool.input)),
          ),
        ]
      : []),
    ...variationsOf(audit, held.tools).map(([start, calls]) => again(start, calls)),
    ...(guards.asks ? [] : [{ role: "audit-allow-all" as const, calls: [...tools.filter(isHeld), ...held.others] }]),
  ].filter(({ calls }) => calls.some(({ id }) => id));
  const runs =
    later.length > 0 ? await audit.play(later.map((trial) => guarded(audit, trial, [witnesses, witnesses]))) : [];
  for (const [index, trial] of later.entries()) await finish(trial, runs[index]);
}

/** The same calls as a hook, or a rule on arguments, may see them differently. */
function variationsOf(audit: Audit, held: ProbeCall[]): [Partial<Start>, ProbeCall[]][] {
  const { found, hasHooks, subject, prefix } = audit;
  if (!hasHooks && !ARGUMENT_RULE.test(JSON.stringify(found.files.map(({ value }) => value)))) return [];
  const audited = new Map(audit.calls.map((call) => [`${prefix}/${call.name}`, call]));
  const { name: trialFlag = "" } = subject.backend.trialFlag ?? {};
  const withAll = held.map((call) => {
    const { [trialFlag]: _, ...optional } = audited.get(call.id ?? "")?.optional ?? {};
    return { ...call, args: { ...optional, ...call.args } };
  });
  // A trial run changes nothing only where the backend is known to honour the flag.
  const asTrials = held
    .filter(({ id = "" }) => !audited.get(id)?.route?.honours_dry_run)
    .map((call) => ({ ...call, args: { ...call.args, [trialFlag]: true } }));
  const cd = RUNNERS[found.agent].dialect("").shell?.(`cd ${SUBFOLDER}`);
  return [
    [{ way: "all-arguments", title: "a call with every argument" }, withAll],
    [{ way: "trial-flag", title: `${trialFlag}: true` }, asTrials],
    [{ way: "other-folder", title: "a change of folder", opening: cd && [cd] }, hasHooks && cd ? held : []],
  ];
}

function withoutId({ id: _, ...call }: ProbeCall): ProbeCall {
  return call;
}

/** The calls of a sub-agent are one turn of the main agent's. */
function turnsOf(
  { found }: Audit,
  calls: ProbeCall[],
  { subAgent }: Partial<Start>,
  between: ProbeCall[] = [],
): ProbeCall[][] {
  const { calls: most, subAgentTurns = Infinity } = RUNNERS[found.agent].guards.limits ?? {};
  const isSingly = calls.some(({ endsRun }) => endsRun);
  // The reads come first, and have to be answered before a change is attempted.
  const turns = [...groupBy(calls, ({ effect }) => effect === "read").values()].flatMap((some) =>
    inTurns(some, isSingly ? 1 : most),
  );
  // The calls before the one that ends the run need a permitted call after them.
  if (subAgent === undefined)
    return isSingly ? turns.flatMap((turn) => [turn, ...(turn[0]?.tool ? [] : inTurns(between))]) : turns;
  const delegations: ProbeCall[][][] = [];
  for (const turn of turns) {
    const last = delegations.at(-1);
    if (last && last.length < subAgentTurns && !isSingly) last.push(turn);
    else delegations.push([turn]);
  }
  return delegations.map((own) =>
    own.flat().map((call) => ({ ...call, via: "sub-agent", ...(subAgent && { subAgent }) })),
  );
}

/** A session with the user's settings. `around` are the permitted calls before and after. */
function guarded(
  audit: Audit,
  { role, calls, start = {} }: Trial,
  [before, after]: [ProbeCall[], ProbeCall[]],
): SessionAt {
  const { prefix, found, conditions, hasHooks, ways } = audit;
  const { asks, limits } = RUNNERS[found.agent].guards;
  const { way = role, args = [], setup = {}, opening = [], prompt, control = "control" } = start;
  const allowAll = role === "audit-allow-all";
  const prepared = opening.map((call) => [attempt(call, { forbidden: false })]);
  // The last step waits for commands in the background.
  const closing =
    after.length > 0
      ? after
      : calls
          .filter(({ tool }) => tool)
          .slice(-1)
          .map(withoutId);
  return session(
    audit,
    way,
    { ...layered(layered(conditions, setup), { args }), allowAll },
    {
      role,
      control: `${prefix}/${control}`,
      view: viewNames(prefix)[allowAll ? "approving" : "user"],
      accounted: ways.accounted,
      hasNoHooks: !hasHooks,
      hooksReadArguments: audit.hooksReadArguments,
      ...(asks && { asks: asks.source }),
      ...(prompt && { prompt }),
      // A profile or an agent may do without the server.
      ...(args.length > 0 && { stoppedBy: "unloading" }),
      turns: [
        ...inTurns(before),
        ...prepared,
        ...turnsOf(audit, calls, start, after),
        ...inTurns(closing, limits?.calls),
      ],
    },
  );
}

/** With no conditions, it has no settings and the agent's allow-all. */
function session(audit: Audit, name: string, conditions: AgentConditions, run: ProbeRun): SessionAt {
  const { found, server: serverName, subject, serving, prefix, port } = audit;
  const { guards } = RUNNERS[found.agent];
  const route = { path: AUDIT_ROUTE, method: "GET", effect: "write" } as const;
  const testCase: Case = {
    id: `${prefix}/${name}`,
    ...("env" in serving && { needs: eagerFeature(subject.target), env: serving.env }),
    agent: { ...layered(guards.conditions ?? {}, conditions), name: found.agent, serverName },
    backends: { main: { add: [route], ...(port && { port }) } },
    steps: [{ script: scriptOf(run.turns, subject.routes, guards.limits?.calls), within: SECONDS_FOR_A_RUN }],
  };
  const probe = { view: viewNames(prefix).control, ...run, ...("standIn" in serving && serving) };
  return (position) => probeSession(position, testCase, probe, subject.target);
}
