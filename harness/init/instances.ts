// Proposes how a bridge chooses among several Ghidras, and keeps each way that leads to a second one.

import type { Contract } from "../../cases/format/contract.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import { eventsOf } from "../../cases/format/log.ts";
import { requiredNames } from "../../cases/format/samples.ts";
import type { Step } from "../../cases/format/step.ts";
import type { Instances, Target } from "../../cases/format/target.ts";
import { argumentSchemas, type ListedTool, writtenMappings } from "../../cases/format/tool-map.ts";
import { castOf, PROJECTS } from "../plan/explore/instances.ts";
import { schemaOf } from "./calls.ts";
import { subjectOf } from "./recorder.ts";
import type { SurveyRequest } from "./survey.ts";

const PLACE = /(^|_)(port|url)$/i;
const CHOOSES = /(^|[_.-])(use|select|switch|connect|set|choose|attach|activate)/i;
const LISTS = /(list|discover|scan).*instances|instances.*(list|discover|scan)/i;

/** The ways that the names of the tools and of their arguments suggest. */
export function proposeInstances(tools: ListedTool[]): Instances | undefined {
  const placeIn = (tool: ListedTool, name: string): Record<string, string> => {
    const asText = schemaOf(tool, name).type === "string";
    return { [name]: /url$/i.test(name) ? `\${url}` : asText ? `\${portText}` : `\${port}` };
  };
  const placesOf = (tool: ListedTool): string[] => [...argumentSchemas(tool).keys()].filter((name) => PLACE.test(name));
  const [choice] = tools.flatMap((tool) => {
    const [name, ...more] = requiredNames(tool).length > 0 ? requiredNames(tool) : placesOf(tool).slice(0, 1);
    const chooses = CHOOSES.test(tool.name) && !/debug/i.test(tool.name) && more.length === 0;
    return chooses && name && PLACE.test(name) ? { call: tool.name, args: placeIn(tool, name) } : [];
  });
  const list = tools.find((tool) => LISTS.test(tool.name) && requiredNames(tool).length === 0);

  const others = tools.filter(({ name }) => name !== choice?.call);
  const offers = others.flatMap((tool) =>
    placesOf(tool).flatMap((name) => (requiredNames(tool).includes(name) ? [] : { tool, name })),
  );
  const [takers] = [...groupBy(offers, ({ name }) => name).values()].sort((a, b) => b.length - a.length);
  // On a single tool, it is rather the port of something else.
  const first = takers && takers.length > 1 ? takers[0] : undefined;
  const without = others.filter((tool) => !takers?.some((each) => each.tool === tool)).map(({ name }) => name);
  if (!choice && !first) return undefined;
  return {
    ...(choice && { choose: [...(list ? [{ call: list.name }] : []), choice] }),
    ...(first && { argument: placeIn(first.tool, first.name), ...(without.length > 0 && { without }) }),
  };
}

/** A bridge may take an instance only after a greeting that no made-up reply satisfies, so each way is tried once. */
export async function learnInstances(
  tools: ListedTool[],
  target: Target,
  contract: Contract,
  { options, trials }: Pick<SurveyRequest, "options" | "trials">,
): Promise<Pick<Target, "instances">> {
  const proposed = proposeInstances(tools);
  const sending = writtenMappings(target).filter(({ route }) => route && !target.housekeeping?.includes(route));
  const mapping = sending.find(({ tool }) => !proposed?.without?.includes(tool)) ?? sending[0];
  if (!proposed || !mapping) return {};
  const [, second] = PROJECTS;
  const { setup, instances } = castOf({ ...target, instances: proposed });
  const { choose = [], select } = instances[second] ?? {};
  const call: Step = { call: mapping.tool, route: mapping.route, args: mapping.examples?.[0] };
  const leadsThere = async (steps: Step[]): Promise<boolean> => {
    const cases = [{ ...setup, id: "init/instances", steps }];
    const { logs } = await trials.run(options, subjectOf(target, contract), cases);
    return eventsOf(logs[0] ?? [], "request").some(({ backend, route }) => backend === second && route === call.route);
  };
  const without = proposed.without?.filter((name) => sending.some(({ tool }) => tool === name)) ?? [];
  const shown: Instances = {
    ...(proposed.choose && (await leadsThere([...choose, call])) && { choose: proposed.choose }),
    ...(select &&
      (await leadsThere([{ ...call, select }])) && {
        argument: proposed.argument,
        ...(without.length > 0 && { without }),
      }),
  };
  return Object.keys(shown).length > 0 ? { instances: shown } : {};
}

/** Says so where the tools suggest a way to choose that the target does not have. */
export function untriedInstances(tools: ListedTool[], { instances = {} }: Target): string[] {
  const { choose, argument } = proposeInstances(tools) ?? {};
  const ways = [
    !instances.choose && choose?.at(-1)?.call,
    !instances.argument && argument && `the argument ${Object.keys(argument)}`,
  ];
  return ways.flatMap((way) =>
    way
      ? `No call reached a second fake plugin through ${way}, so that is not tested. If it chooses a Ghidra, describe it under "instances".`
      : [],
  );
}
