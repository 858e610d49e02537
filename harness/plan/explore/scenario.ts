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
}

export type Action =
  | { kind: "call"; call: Call }
  | { kind: "fault"; call: Call }
  /** The calls are under way together, and the first is answered last. */
  | { kind: "overlap"; calls: Call[] }
  | { kind: "restart" }
  /** With `during`, that call is still at the old instance when the switch is made. */
  | { kind: "switch"; to: string; during?: Call | undefined };

export interface Scenario {
  setup: Omit<Case, "steps" | "backends"> & { backends: Record<string, Backend> };
  /** Where there are several instances: the steps that choose each, and the routes that its schema has. */
  instances?: Record<string, { choose: Step[]; routes: string[] }>;
  actions: Action[];
}

const OVERLAP_MS = 40;

export function caseOf({ setup, instances, actions }: Scenario): Case {
  const names = Object.keys(setup.backends);
  let [current = "main"] = names;
  const sent = new Map<string, number>();
  const has = ({ route }: Call): boolean => instances?.[current]?.routes.includes(route) ?? true;

  const stepOf = ({ route, args, reply, orRefused }: Call, fails = false): Step => {
    sent.set(route, (sent.get(route) ?? 0) + 1);
    const requests = names.map((backend) => ({ route, backend, times: Number(backend === current) }));
    return {
      call: route,
      args,
      ...(reply && { replies: [reply] }),
      // A server that sends it again after a pause has to get that far.
      ...(fails && { within: 15 }),
      expect: {
        forwarded: true,
        ...(orRefused && { orRefused }),
        ...(instances && { requests }),
        result: fails ? { error: true } : { intact: true },
      },
    };
  };

  const choose = (to: string): Step[] => {
    current = to;
    const { choose: steps = [], routes: include = [] } = instances?.[to] ?? {};
    const all = new Set(Object.values(instances ?? {}).flatMap(({ routes }) => routes));
    const exclude = [...all].filter((route) => !include.includes(route));
    return [...steps, { rpc: "tools/list", expect: { tools: { include, ...(exclude.length > 0 && { exclude }) } } }];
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
      case "switch": {
        const { to, during } = action;
        if (!during || !has(during)) return choose(to);
        const held = { ...stepOf({ ...during, reply: { ...during.reply, hold: name } }), background: name };
        const arrived: Step = { until: "request", route: during.route, count: sent.get(during.route) };
        return [held, arrived, ...choose(to), { release: name }, { await: name }];
      }
    }
  };

  const opening = instances && actions[0]?.kind !== "switch" ? choose(current) : [];
  return { ...setup, steps: [...opening, ...actions.flatMap(stepsOf)] };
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
  if (action.kind === "restart") return [];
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
