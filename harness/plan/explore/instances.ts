// The instances of a server that has several, and the scenarios in which they come and go.

import * as fc from "fast-check";
import type { Backend } from "../../../cases/format/case.ts";
import { withExtracted } from "../../../cases/format/placeholders.ts";
import type { Step } from "../../../cases/format/step.ts";
import { fixedPorts, type Target } from "../../../cases/format/target.ts";
import type { Action, Call, Instance, Scenario } from "./scenario.ts";

/** Each of the others holds the first name, at its start, at its end or in another case. */
export const PROJECTS = ["game", "game-backup", "old-game", "Game"] as const;
const [FIRST, SECOND, THIRD, FOURTH] = PROJECTS;
/** It never runs, so no server has seen it, whichever cases came before. */
const ABSENT = "unheard-of";
/** Where the plugins of most bridges listen. */
const USUAL_FIRST_PORT = 8080;

/** A server with several instances, before any case has played on it. */
export type Cast = Required<Pick<Scenario, "instances">> & { setup: Omit<Scenario["setup"], "id"> };

export function isChosenByName({ instances }: Target): boolean {
  return JSON.stringify(instances ?? {}).includes(`\${project}`);
}

/** The target's ways to choose, filled in for one instance. */
export function instanceOf({ instances = {}, load = [] }: Target, { project, port }: Backend): Instance {
  const values = new Map(Object.entries({ project, port, portText: `${port}`, url: `http://127.0.0.1:${port}` }));
  const choose = (instances.choose ?? []).map((call): Step => withExtracted(call, values));
  const select = withExtracted({ args: instances.argument }, values).args;
  return { choose, load, ...(select && { select }) };
}

/** Two instances run when the server starts, and the others do not. `onSocket` puts them there, and not on ports. */
export function castOf(target: Target, onSocket?: Backend): Cast {
  const [firstPort = USUAL_FIRST_PORT] = [...fixedPorts(target), ...(target.pluginPorts ?? [])];
  const others = target.pluginPorts?.filter((port) => port !== firstPort) ?? [];
  const backends = [...PROJECTS, ABSENT].map((project, index): [string, Backend] => [
    project,
    {
      ...(onSocket ?? { port: others[index - 1] ?? firstPort + index }),
      ...(isChosenByName(target) && { project }),
      ...(index > 1 && { stopped: true }),
    },
  ]);
  return {
    setup: {
      shared: true,
      // Among several sockets a server rightly connects to none.
      ...(onSocket && { needs: ["sockets", "instances"], ready: "initialized" }),
      backends: Object.fromEntries(backends),
    },
    instances: Object.fromEntries(backends.map(([name, backend]) => [name, instanceOf(target, backend)])),
  };
}

interface Material {
  /** A call of each tool. */
  calls: Call[];
  /** Those of them that are fit to be sent many times. */
  writes: Call[];
  draw<Value>(arbitrary: fc.Arbitrary<Value>, id: string): Value;
}

const SEQUENCES = 4;
const MOVES = 12;

/** The ids are those below `explore/instances`. */
export function instanceScenarios(target: Target, cast: Cast, { calls, writes, draw }: Material): Scenario[] {
  const { choose, argument, without = [] } = target.instances ?? {};
  const canSelect = ({ tool = "" }: Call): boolean => argument !== undefined && !without.includes(tool);
  const [write] = [...writes.filter(canSelect), ...writes];
  if (!write) return [];
  const scenario = (id: string, title: string, actions: Action[]): Scenario => ({
    setup: { id, title, ...cast.setup },
    instances: cast.instances,
    actions,
  });
  const plain = (call: Call): Action[] => [{ kind: "call", call }];
  const selecting = (on: string, call: Call): Action[] => (canSelect(call) ? plain({ ...call, on }) : []);
  const choosing = (to: string, call: Call): Action[] => (choose ? [{ kind: "switch", to }, ...plain(call)] : []);
  const power = (kind: "start" | "stop", ...names: string[]): Action[] => names.map((name) => ({ kind, name }));

  // It is the first on its server, which has therefore never seen these two.
  const late = scenario("late", "An instance that starts after the server can be chosen, in each way", [
    ...power("start", THIRD, FOURTH),
    ...selecting(THIRD, write),
    ...choosing(FOURTH, write),
    ...choosing(THIRD, write),
  ]);

  // The tools of a server that builds them from a schema all take one way.
  const eachTool = (target.tools ? calls : [write]).map((call) =>
    scenario(
      `each/${call.tool ?? "tool"}${call.route}`,
      "A tool goes to the instance that it names, or else to the chosen one",
      [
        ...(choose ? [{ kind: "switch", to: SECOND } as const] : []),
        ...selecting(choose ? FIRST : SECOND, call),
        ...plain(call),
      ],
    ),
  );

  // A server lists instances by their age or their process ids. Each order comes twice, since ids sort as text.
  const lookAlikes = PROJECTS.slice(1);
  const restart = (...names: string[]): Action[] => [...power("stop", ...names), ...power("start", ...names)];
  const orders = scenario(
    "orders",
    "Among names that contain each other the exact one is chosen, whichever instance started first",
    [lookAlikes, [FIRST], lookAlikes.toReversed(), [FIRST]].flatMap((names) => [
      ...restart(...names),
      ...[SECOND, FOURTH, FIRST].flatMap((name) => (choose ? choosing(name, write) : selecting(name, write))),
    ]),
  );

  const gone = scenario("gone", "A write for an instance that has stopped, or never ran, fails, and goes to no other", [
    ...choosing(SECOND, write),
    ...selecting(SECOND, write),
    ...power("stop", SECOND),
    ...(choose ? plain(write) : []),
    ...choosing(FIRST, write),
    ...selecting(SECOND, write),
    ...selecting(THIRD, write),
    ...selecting(ABSENT, write),
    ...(choose ? [THIRD, ABSENT].map((to) => ({ kind: "miss", to, call: write }) as const) : []),
    ...power("start", SECOND),
    ...choosing(SECOND, write),
  ]);

  const kinds = [
    "call",
    "power",
    "power",
    ...(argument ? ["select", "select"] : []),
    ...(choose ? ["choose", "choose"] : []),
  ];
  const move = fc.record({
    kind: fc.constantFrom(...kinds),
    name: fc.constantFrom(...PROJECTS),
    call: fc.constantFrom(...writes),
  });
  const sequences = Array.from({ length: SEQUENCES }, (_, index) => {
    const id = String(index + 1).padStart(2, "0");
    const running = new Set<string>([FIRST, SECOND]);
    const actions = draw(fc.array(move, { minLength: MOVES, maxLength: MOVES }), id).flatMap(({ kind, name, call }) => {
      if (kind === "select") return [...selecting(name, call), ...plain(call)];
      if (kind === "choose")
        return running.has(name) ? choosing(name, call) : [{ kind: "miss", to: name, call } as const];
      // Where no tool chooses, the first instance stands for the user's choice.
      if (kind === "call" || (!choose && name === FIRST)) return plain(call);
      const stops = running.delete(name);
      if (!stops) running.add(name);
      return [...power(stops ? "stop" : "start", name), ...plain(call)];
    });
    const title = "While instances start and stop, no write reaches one that the user did not choose";
    // That a write does not arrive means something only if it can.
    const controls = writes.flatMap((call) => (choose || !canSelect(call) ? plain(call) : selecting(FIRST, call)));
    return scenario(id, title, [{ kind: "switch", to: index % 2 ? FIRST : SECOND }, ...controls, ...actions]);
  });
  return [late, ...eachTool, orders, gone, ...sequences];
}
