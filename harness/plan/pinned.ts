// The cases that are made for each tool of a server whose target pins its tools to an OpenAPI contract.

import type { Case } from "../../cases/format/case.ts";
import type { Operation } from "../../cases/format/contract.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import type { ScriptedReply } from "../../cases/format/reply.ts";
import type { Step } from "../../cases/format/step.ts";
import type { Target } from "../../cases/format/target.ts";
import type { Pin } from "../../cases/format/tool-map.ts";
import { argumentIn, pinsIn } from "../../cases/format/tool-map.ts";
import { routingSteps, takesAnyValue } from "./routing.ts";

/** An argument with such a name takes any text. Another string may well be a closed set that no schema shows. */
export const FREE_TEXT = /name|comment$|label|query|filter|search|text|symbol|signature|prototype|description/i;
/** C++ has functions of such names, and each sign means something in a URL or a form. */
const RESERVED_SIGNS = "operator/+&#?%41é";

type RoutedPin = Pin & { route: string };

export function hasOwnPins({ backend, tools }: Target): boolean {
  return backend === "http" && tools !== undefined;
}

/** Each of a tool's examples, on each of its routes. */
export function pinnedRoutingCases(routes: readonly Operation[], target: Target): Case[] {
  return [...groupBy(pinsIn(target), ({ tool }) => tool)].map(([tool, pins]) => ({
    id: `routing/${idOf(tool)}`,
    // A tool that sends nothing may change the server itself, as by choosing another instance.
    shared: pins.every(({ route }) => route),
    steps: pins.flatMap((pin) => [
      ...examplesOf(pin, routes).map((args) =>
        callOf(pin, args, pin.route ? { forwarded: true, result: { intact: true } } : { result: { flagged: false } }),
      ),
      ...(pin.exact ?? []).map(({ args, requests }) => callOf(pin, args, { requests })),
    ]),
  }));
}

/** One tool may fall back to another route where all the others give up, so each is tried. */
export function eachWriteCases(routes: readonly Operation[], target: Target): Case[] {
  return usualPins(target).flatMap((pin): Case[] => {
    const route = routes.find(({ path }) => path === pin.route);
    if (!route || route.effect === "read") return [];
    const [args = {}] = examplesOf(pin, routes);
    const failing = (reply: ScriptedReply): Step => ({
      ...callOf(pin, args, { forwarded: true, result: { error: true } }),
      replies: [reply],
    });
    return [
      {
        id: `faults/each-write/${idOf(pin.tool)}`,
        title: "A write that fails is reported, and no further change is sent for it",
        shared: true,
        ...(route.effect_unsure && { level: "should" }),
        steps: [failing({ fault: "drop-after-read" }), failing({ status: 500, text: "broken" })],
      },
    ];
  });
}

export function reservedSignCases(routes: readonly Operation[], target: Target): Case[] {
  return [...groupBy(hasOwnPins(target) ? pinsIn(target) : [], ({ tool }) => tool)].flatMap(([tool, pins]) => {
    const steps = pins.flatMap((pin) => {
      const { params = [], effect } = routes.find(({ path }) => path === pin.route) ?? {};
      const free = params
        .filter((param) => param.type === "string" && takesAnyValue(param) && !pin.computes?.includes(param.name))
        .flatMap(({ name }) => argumentIn(pin, name) ?? [])
        .filter((argument) => FREE_TEXT.test(argument));
      const freeIn = (args: object): string[] => free.filter((argument) => Object.hasOwn(args, argument));
      const [args = {}] = examplesOf(pin, routes).toSorted((a, b) => freeIn(b).length - freeIn(a).length);
      // A search may ignore case, and a change has to keep it.
      const ending = RESERVED_SIGNS + (effect === "read" ? "" : "Caps");
      const odd = Object.fromEntries(freeIn(args).map((argument) => [argument, `${args[argument]}_${ending}`]));
      if (freeIn(args).length === 0) return [];
      return [
        callOf(pin, args, { forwarded: true }),
        callOf(pin, { ...args, ...odd }, { forwarded: true, orRefused: true }),
      ];
    });
    const title = "A name with signs that mean something in a URL arrives whole";
    return steps.length > 0 ? { id: `arguments/each-text/${idOf(tool)}`, title, shared: true, steps } : [];
  });
}

/** The first pin of each tool that sends a request. */
export function usualPins(target: Target): RoutedPin[] {
  const firsts = [...groupBy(hasOwnPins(target) ? pinsIn(target) : [], ({ tool }) => tool).values()];
  return firsts.map(([pin]) => pin).filter((pin): pin is RoutedPin => pin.route !== undefined);
}

/** The pin's own, or else calls with made-up values. */
export function examplesOf(pin: Pin, routes: readonly Operation[]): Record<string, unknown>[] {
  const route = routes.find(({ path }) => path === pin.route);
  if (pin.examples || !route) return pin.examples ?? [{}];
  const params = route.params.filter(({ name }) => argumentIn(pin, name) !== undefined);
  return routingSteps(route, params).map(({ args = {} }) =>
    Object.fromEntries(Object.entries(args).map(([name, value]) => [argumentIn(pin, name), value])),
  );
}

function callOf({ tool, route }: Pin, args: Record<string, unknown>, expect: Step["expect"]): Step {
  return { call: tool, ...(route && { route }), args, expect };
}

function idOf(tool: string): string {
  return tool.replace(/\s/g, "-");
}
