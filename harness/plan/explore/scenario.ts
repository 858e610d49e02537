// What a generated case does, in a form in which any part can be left out and the expectations still be worked out.

import type { Backend, Case } from "../../../cases/format/case.ts";
import type { ScriptedReply } from "../../../cases/format/reply.ts";
import type { Step } from "../../../cases/format/step.ts";

export interface Call {
  route: string;
  args: Record<string, unknown>;
  /** The arguments that a call cannot do without. */
  required: string[];
  reply?: ScriptedReply | undefined;
  /** The tool may refuse these values, as long as it sends nothing. */
  orRefused?: boolean;
  tool?: string | undefined;
  /** The tool is called by its name, and `args` are in its own terms. */
  byName?: boolean;
  /** The routes of the call's other requests. */
  also?: string[] | undefined;
  /** Only where it arrives matters, and not its result. */
  anyResult?: true;
  /** The instance that the call itself names. */
  on?: string;
}

export interface Instance {
  /** The calls that choose it, and those that then load its tools. */
  choose: Step[];
  load: Step[];
  /** The arguments by which one call names it. */
  select?: Record<string, unknown>;
  /** The routes that its schema has, where those differ between instances. */
  routes?: string[];
}

export type Action =
  | { kind: "call"; call: Call }
  | { kind: "fault"; call: Call }
  /** The calls are under way together, and the first is answered last. */
  | { kind: "overlap"; calls: Call[] }
  | { kind: "restart" }
  | { kind: "start"; name: string }
  | { kind: "stop"; name: string }
  /** An instance is chosen that is not running, and then the call is made. */
  | { kind: "miss"; to: string; call: Call }
  /** With `during`, that call is still at the old instance when the switch is made. */
  | { kind: "switch"; to: string; during?: Call | undefined };

export interface Scenario {
  setup: Omit<Case, "steps" | "backends"> & { backends: Record<string, Backend> };
  instances?: Record<string, Instance>;
  actions: Action[];
}

const OVERLAP_MS = 40;
/** A server may look for an instance several times before it gives up. */
const DOWN_SECONDS = 20;

export function caseOf({ setup, instances, actions }: Scenario): Case {
  const names = Object.keys(setup.backends);
  let [current = "main"] = names;
  const sent = new Map<string, number>();
  const running = new Set(names.filter((name) => !setup.backends[name]?.stopped));
  /** Where a call may go. After a choice that may have failed, that is more than one instance. */
  let chosen = [current];
  // A server may refuse an instance that has come or gone until it is chosen, also one that an earlier case stopped.
  const known = new Set(actions.some(({ kind }) => kind === "stop") ? [] : running);
  const canChoose = Number(instances?.[current]?.choose.length) > 0;
  const has = ({ route }: Call): boolean => instances?.[current]?.routes?.includes(route) ?? true;

  const stepOf = (call: Call, fails = false): Step => {
    const { route, tool, byName, args, reply, orRefused, also = [], anyResult, on } = call;
    sent.set(route, (sent.get(route) ?? 0) + 1);
    const select = on === undefined ? undefined : instances?.[on]?.select;
    const made = { ...(byName ? { call: tool, route } : { call: route }), args, ...(select && { select }) };
    const meant = on === undefined ? chosen : [on];
    if (!meant.some((name) => running.has(name)))
      return { ...made, within: DOWN_SECONDS, expect: { never: [route], result: { error: true } } };
    const isSure = meant.length === 1 && meant.every((name) => known.has(name)) && (!instances || canChoose || select);
    const requests = names
      .filter((backend) => !meant.includes(backend))
      .flatMap((backend) => [...new Set([route, ...also])].map((each) => ({ route: each, backend, times: 0 })));
    return {
      ...made,
      ...(reply && { replies: [reply] }),
      // A server that sends it again after a pause has to get that far.
      ...(fails && { within: 15 }),
      ...(!isSure && { within: DOWN_SECONDS }),
      expect: {
        forwarded: true,
        ...((orRefused || !isSure) && { orRefused: true }),
        ...(requests.length > 0 && { requests }),
        ...(!anyResult && { result: fails ? { error: true } : { intact: true } }),
      },
    };
  };

  /** The last of the calls is the one that chooses. */
  const choosing = (to: string, outcome: Step): Step[] =>
    (instances?.[to]?.choose ?? []).map((step, index, all) =>
      index < all.length - 1 ? step : { ...step, ...outcome },
    );

  const choose = (to: string): Step[] => {
    if (!canChoose || !running.has(to)) return [];
    current = to;
    chosen = [to];
    known.add(to);
    const { load = [], routes: include } = instances?.[to] ?? {};
    const steps = [...choosing(to, { expect: { result: { error: false } } }), ...load];
    if (!include) return steps;
    const all = new Set(Object.values(instances ?? {}).flatMap(({ routes = [] }) => routes));
    const exclude = [...all].filter((route) => !include.includes(route));
    return [...steps, { rpc: "tools/list", expect: { tools: { include, ...(exclude.length > 0 && { exclude }) } } }];
  };

  /** A server may refuse the choice, or take it and fail the calls. It may not take it and go on as before. */
  const miss = (to: string, call: Call, either: string): Step[] => {
    // A part of a name may stand for the whole.
    const project = setup.backends[to]?.project?.toLowerCase();
    if (project && [...running].some((name) => setup.backends[name]?.project?.toLowerCase().includes(project)))
      return [];
    chosen = [...new Set([...chosen, to])];
    const strict = stepOf(call);
    return [
      ...choosing(to, { either, within: DOWN_SECONDS, expect: { result: { error: true } } }),
      { ...strict, either, expect: { never: [call.route] } },
      strict,
    ];
  };

  const stepsOf = (action: Action, index: number): Step[] => {
    const name = `call-${index + 1}`;
    switch (action.kind) {
      case "call":
      case "fault":
        return has(action.call) ? [stepOf(action.call, action.kind === "fault")] : [];
      case "overlap": {
        const calls = action.calls.filter(has);
        const due = calls.map(({ reply }, position) => ({
          ...reply,
          delayMs: (calls.length - 1 - position) * OVERLAP_MS,
          times: 1,
        }));
        const steps = calls.map((call, position) => ({
          ...stepOf(call),
          // A step replaces its route's script before the earlier steps' requests have arrived.
          replies: due.filter((_, other) => calls[other]?.route === call.route),
          background: `${name}-${position + 1}`,
        }));
        return [...steps, ...steps.map(({ background }) => ({ await: background }))];
      }
      case "restart":
        return [{ stop: current }, { start: current }];
      case "start":
        if (running.has(action.name)) return [];
        running.add(action.name);
        return [{ start: action.name }];
      case "stop":
        known.delete(action.name);
        return running.delete(action.name) ? [{ stop: action.name }] : [];
      case "miss":
        return running.has(action.to) ? [] : miss(action.to, action.call, name);
      case "switch": {
        const { to, during } = action;
        if (!during || !has(during)) return choose(to);
        const held = { ...stepOf({ ...during, reply: { ...during.reply, hold: name } }), background: name };
        const arrived: Step = { until: "request", route: during.route, count: sent.get(during.route) };
        return [held, arrived, ...choose(to), { release: name }, { await: name }];
      }
    }
  };

  const [first] = actions;
  const opening = first?.kind === "switch" && running.has(first.to) ? [] : choose(current);
  return { ...setup, steps: [...opening, ...actions.flatMap(stepsOf)] };
}

/** The likeliest cuts, if the step with this number failed: nothing after it, and then also no call before it. */
export function endingAt(scenario: Scenario, step: number): Scenario[] {
  const prefixes = scenario.actions.map((_, index) => ({ ...scenario, actions: scenario.actions.slice(0, index + 1) }));
  const prefix = prefixes.find((each) => caseOf(each).steps.length >= step) ?? scenario;
  const actions = prefix.actions.filter(
    (action, index, { length }) => index === length - 1 || !("call" in action || "calls" in action),
  );
  return actions.length < prefix.actions.length ? [{ ...scenario, actions }, prefix] : [prefix];
}

/** Whether a call may have to wait for the server to give up on an instance. */
export function mayWait(scenario: Scenario): boolean {
  return caseOf(scenario).steps.some(({ within }) => within === DOWN_SECONDS);
}

/** Smaller scenarios, the boldest cuts first. */
export function* smallerThan(scenario: Scenario): Generator<Scenario> {
  const { actions } = scenario;
  for (let size = actions.length >> 1; size > 0; size >>= 1) {
    for (let end = actions.length; end > 0; end -= size) {
      yield { ...scenario, actions: actions.toSpliced(Math.max(0, end - size), Math.min(size, end)) };
    }
  }
  for (const [index, action] of actions.entries()) {
    for (const simpler of simplerActions(action)) yield { ...scenario, actions: actions.with(index, simpler) };
  }
}

function simplerActions(action: Action): Action[] {
  if (action.kind === "overlap") return action.calls.map((call) => ({ kind: "call", call }));
  if (action.kind === "switch") return action.during ? [{ ...action, during: undefined }] : [];
  if (!("call" in action)) return [];
  const { args, required, reply } = action.call;
  const entries = Object.entries(args);
  const without = (names: string[]) => Object.fromEntries(entries.filter(([name]) => !names.includes(name)));
  const optional = Object.keys(args).filter((name) => !required.includes(name));
  const changes: Partial<Call>[] = [
    ...(optional.length > 1 ? [{ args: without(optional) }] : []),
    ...optional.map((name) => ({ args: without([name]) })),
    ...(reply && action.kind === "call" ? [{ reply: undefined }] : []),
    ...entries.flatMap(([name, value]) => halved(value).map((half) => ({ args: { ...args, [name]: half } }))),
  ];
  return changes.map((change) => ({ ...action, call: { ...action.call, ...change } }));
}

const SHORT_TEXT = 100;

function halved(value: unknown): unknown[] {
  if (typeof value === "string") {
    return value.length > SHORT_TEXT ? [[...value].slice(0, value.length >> 2).join("")] : [];
  }
  const parts = typeof value === "object" && value !== null ? Object.entries(value) : [];
  return [1, parts.length >> 2]
    .filter((length, index) => length < parts.length && (index === 0 || length > 1))
    .map((length) => (Array.isArray(value) ? value.slice(0, length) : Object.fromEntries(parts.slice(0, length))));
}
