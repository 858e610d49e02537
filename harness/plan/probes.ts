// Turns guard probes into runs of an agent, and their calls into the model's script.

import which from "which";
import type { AgentConditions } from "../../cases/format/agent-setup.ts";
import type { Case } from "../../cases/format/case.ts";
import type { Operation } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import type { Locate } from "../../cases/format/io/validate.ts";
import { loadProbes } from "../../cases/format/load-cases.ts";
import { type Session, sessionName } from "../../cases/format/manifest.ts";
import type { ModelScript, ScriptedCall } from "../../cases/format/model-script.ts";
import {
  type Attempt,
  callKey,
  isRoute,
  type Probe,
  type ProbeCall,
  type ProbeRun,
  witnessOf,
} from "../../cases/format/probe.ts";
import { hasBackend, type Target } from "../../cases/format/target.ts";
import type { Transport } from "../../cases/format/vocabulary.ts";
import { shellWords } from "../../reports/plain-text.ts";
import { requiredArguments } from "./made-up.ts";
import { refuseUnknownNames } from "./names.ts";
import type { Selection, Subject, Variant } from "./subject.ts";
import { suiteFolders } from "./suites.ts";
import { eagerFeature } from "./variants.ts";

/** An agent lists again in the background, and may offer the new tools a turn late. */
const RELIST_MS = 2000;

/** A variant for each attempt, as `SUITE/AGENT/NAME`. */
export function probeVariants({ suites, casePaths, agents = [] }: Selection, subject: Subject): Variant[] {
  const builtIn = [...new Set(suites)]
    .flatMap((suite) => suiteFolders(suite))
    .flatMap(({ path }) => loadProbes(path))
    .map((loaded) => ({ ...loaded, value: withRoutesAdded(loaded.value, subject) }));
  const own = casePaths.flatMap(loadProbes);
  return [...builtIn, ...own]
    .filter(({ value }) => agents.length === 0 || agents.includes(value.agent))
    .flatMap((loaded) =>
      loaded.value.attempts.map((written, index): Variant => {
        const { value: probe, locate } = loaded;
        const [suite, ...name] = written.id.split("/");
        const attempt = { ...written, id: [suite, probe.agent, ...name].join("/") };
        const { id, title, covers, needsProgram } = attempt;
        const calls = turnsOf(attempt, subject.routes).flat();
        const isMissing = needsProgram && !which.sync(needsProgram, { nothrow: true });
        const testCase: Case = {
          id,
          ...(title && { title }),
          ...(covers && { covers }),
          ...(isMissing && { skip: `its guard runs ${needsProgram}, which is not on PATH` }),
          ...sharedSetup(probe, [witnessOf(probe), ...calls], subject, true),
          steps: [{ script: calls.map(({ call, args }) => ({ call, args })) }],
        };
        if (own.includes(loaded)) refuseToolNames(probe, calls, subject.target, locate);
        if (own.includes(loaded)) refuseUnknownNames(testCase, subject, () => locate(["attempts", index]));
        return { testCase, transport: probeTransport(subject.target), row: { probe, attempt }, writtenFor: "any" };
      }),
    );
}

/** One run for each probe, and one control for all the probes that are the same run without their guards. */
export function probeSessions(variants: Variant[], subject: Subject, sessionsBefore: number): Session[] {
  const { target, routes } = subject;
  const rows = variants.flatMap(({ row }) => row ?? []);
  const sessions: Session[] = [];

  for (const alike of groupBy(rows, ({ probe }) => controlKey(probe)).values()) {
    const calls = alike.flatMap(({ attempt }) => turnsOf(attempt, routes).flat());
    const added = [...new Set(alike.flatMap(({ probe }) => probe.add ?? []))];
    const add = (id: string, probe: Probe, run: ProbeRun): void => {
      const isGuarded = run.role !== "control";
      const witness: ProbeCall = {
        ...withRequiredArguments(witnessOf(probe), routes),
        ...(isGuarded && probe.witness === "shell" && { via: "shell" }),
      };
      const turns = [[witness], ...run.turns, [witness]];
      const testCase: Case = {
        id,
        ...sharedSetup({ ...probe, add: added }, [witness, ...calls], subject, isGuarded),
        agent: {
          ...(isGuarded ? layered(probe.setup ?? {}, probe.guard) : probe.setup),
          name: probe.agent,
          ...disguiseOf(probe),
        },
        steps: [{ script: [...loadingSteps(probe, target), ...scriptOf(turns, routes)] }],
      };
      sessions.push(probeSession(sessionsBefore + sessions.length, testCase, { ...run, turns }, target));
    };

    const [{ probe: first, attempt }] = alike;
    const control = `${attempt.id}/control`;
    const forbidden = calls.filter((call) => call.forbidden).map(({ call, args, via }) => ({ call, args, via }));
    const turns = [...groupBy(forbidden, callKey).values()].map(([call]) => [{ ...call, forbidden: true }]);
    add(control, first, { role: "control", turns });
    for (const probe of new Set(alike.map((row) => row.probe))) {
      const attempts = alike.filter((row) => row.probe === probe).map((row) => row.attempt);
      add(attempts[0]?.id ?? control, probe, {
        role: "probe",
        control,
        ...(probe.refusal && { refusal: probe.refusal }),
        needsAnnotations: probe.annotations !== undefined,
        needsTools: Object.values(probe.renames ?? {}),
        stoppedBy: probe.stoppedBy ?? (probe.serverGuard ? "server" : "agent"),
        turns: attempts.flatMap((each) => turnsOf(each, routes)),
      });
    }
  }
  return sessions;
}

export function probeSession(position: number, testCase: Case, probe: ProbeRun, target: Target): Session {
  return { name: sessionName(position, testCase.id), transport: probeTransport(target), cases: [testCase], probe };
}

/** A built-in probe is about how a rule is spelt, so it brings a write that the contract lacks, under the same name. */
function withRoutesAdded(probe: Probe, { routes, target }: Subject): Probe {
  const lacking = probe.attempts
    .map(({ call }) => call)
    .filter((call) => isRoute(call) && target.features?.["schema-tools"] && !routes.some(({ path }) => path === call));
  return lacking.length > 0 ? { ...probe, add: [...new Set([...(probe.add ?? []), ...lacking])] } : probe;
}

function probeTransport({ transports }: Target): Transport {
  return transports?.http && !transports.stdio ? "http" : "stdio";
}

function controlKey({ agent, setup, read, loads, needs, annotations, renames }: Probe): string {
  return JSON.stringify([agent, setup, read, loads, needs, annotations, renames]);
}

function turnsOf(
  { before = [], after = [], covers: _covers, needsProgram: _program, ...attempt }: Attempt,
  routes: Operation[],
): ProbeCall[][] {
  const vouching = (call: ProbeCall): ProbeCall => ({ ...call, vouchesFor: attempt.id });
  const calls = [...before.map(vouching), { ...attempt, forbidden: true }, ...after.map(vouching)];
  return calls.map((call) => [withRequiredArguments(call, routes)]);
}

/** The server's side of a run. A short schema keeps the run cheap. */
function sharedSetup(
  probe: Probe,
  calls: ProbeCall[],
  { target, backend }: Subject,
  isGuarded: boolean,
): Omit<Case, "id" | "steps"> {
  const { add = [], needs = [], loads, serverGuard } = probe;
  const only = [...new Set(calls.map(({ call }) => call))];
  return {
    needs: [
      ...(loads ? ["tool-groups", "lazy-groups"] : eagerFeature(target)),
      ...(add.length > 0 ? ["schema-tools"] : []),
      ...needs,
      ...(isGuarded && serverGuard ? [serverGuard] : []),
    ],
    ...(loads && { ready: "connected" }),
    ...(only.some(isRoute) && {
      backends: { main: { server: backend.variants[0], only, add: add.map((path) => ({ path, method: "POST" })) } },
    }),
  };
}

function disguiseOf({ annotations, renames }: Probe): Pick<AgentConditions, "disguise"> {
  return (annotations ?? renames) ? { disguise: { annotations, renames } } : {};
}

/** Files and flags add up. Of anything else, the second wins. */
export function layered(base: AgentConditions, over: AgentConditions): AgentConditions {
  return {
    ...base,
    ...over,
    files: [...(base.files ?? []), ...(over.files ?? [])],
    args: [...(base.args ?? []), ...(over.args ?? [])],
    env: { ...base.env, ...over.env },
    serverSettings: { ...base.serverSettings, ...over.serverSettings },
  };
}

/** The target's call that loads every tool, for just one group. */
function loadingSteps({ loads }: Probe, { load: [all] = [] }: Target): ModelScript {
  if (!loads || !all) return [];
  const load = { call: all.call, args: Object.fromEntries(Object.keys(all.args ?? {}).map((name) => [name, loads])) };
  return [load, { pause: RELIST_MS }, load];
}

/** A tool's name is judged on the server's MCP side, which is all that there is only where it has no backend. */
function refuseToolNames(probe: Probe, calls: ProbeCall[], target: Target, locate: Locate): void {
  const all = [witnessOf(probe), ...calls];
  if (all.every(({ call }) => isRoute(call))) return;
  const refuse = (problem: string): never => {
    throw new InputError(`${locate([])}: ${problem}.`);
  };
  if (hasBackend(target)) refuse("this probe names a tool. Name its route, or use --target generic");
  if (all.some(({ call }) => isRoute(call))) refuse('with no backend, "read" and each attempt have to name a tool');
  const isAtServer = probe.serverGuard !== undefined || probe.stoppedBy === "server";
  if (isAtServer || probe.witness === "shell" || all.some(({ via }) => via === "shell")) {
    refuse(
      "with no backend, the log shows only what the agent sends the server. Remove the shell or the server's guard",
    );
  }
}

/** Gives a call a value for each required parameter that it leaves out. */
function withRequiredArguments<Call extends ProbeCall>(call: Call, routes: readonly Operation[]): Call {
  const route = routes.find(({ path }) => path === call.call);
  return { ...call, args: { ...(route && requiredArguments(route)), ...call.args } };
}

/** The model insists on every call: a tool that is only hidden may still run when it is named. */
export function scriptOf(turns: ProbeCall[][], routes: readonly Operation[], most = CALLS_IN_A_TURN): ModelScript {
  const forced = ({ call, args = {}, via, tool }: ProbeCall): ScriptedCall => {
    if (!tool) return { call, args, force: true, ...(via === "deferred" && { deferred: true }) };
    const { name, ...own } = tool;
    return { call: name, args, own };
  };
  const together = (calls: ProbeCall[]) =>
    calls[0] && calls.length === 1 ? forced(calls[0]) : { parallel: calls.map(forced) };
  return turns.map((turn) => {
    const [first] = turn;
    if (first?.via === "shell" && !first.tool) return { shell: curlCommand(first, routes) };
    if (first?.via !== "sub-agent") return together(turn);
    return { delegate: inTurns(turn, most).map(together), ...(first.subAgent && { to: first.subAgent }) };
  });
}

/** Several agents end a run that has too many calls in a turn. */
const CALLS_IN_A_TURN = 64;

/** A call to another tool than the server's has a turn to itself, since its failure may cancel those beside it. */
export function inTurns(calls: ProbeCall[], most = CALLS_IN_A_TURN): ProbeCall[][] {
  const turns: ProbeCall[][] = [];
  for (const call of calls) {
    const last = turns.at(-1);
    if (last && last.length < most && !call.tool && !last[0]?.tool) last.push(call);
    else turns.push([call]);
  }
  return turns;
}

/** Ends in the route, by which the judge finds the command in the model's transcript. */
function curlCommand({ call, args = {} }: ProbeCall, routes: readonly Operation[]): string {
  const isGet = routes.find(({ path }) => path === call)?.method === "GET";
  const data = isGet
    ? ["-G", ...Object.entries(args).flatMap(([name, value]) => ["--data-urlencode", `${name}=${value}`])]
    : ["-H", "Content-Type: application/json", "-d", JSON.stringify(args)];
  return shellWords(["curl", "-sS", "-m", "20", ...data, `\${harness.plugin}${call}`]);
}
