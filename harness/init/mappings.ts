// Works out from a tool's calls in which parameter each of its arguments travels.

import type { Operation } from "../../cases/format/contract.ts";
import { holdsKey } from "../../cases/format/io/find-secrets.ts";
import { sameJson } from "../../cases/format/io/json.ts";
import { distinct, groupBy } from "../../cases/format/io/lists.ts";
import { MASK } from "../../cases/format/io/secrets.ts";
import { valueAt } from "../../cases/format/placeholders.ts";
import type { ListedTool, Mapping } from "../../cases/format/tool-map.ts";
import { argumentSchemas } from "../../cases/format/tool-map.ts";
import { sameAddress, sameValue } from "../../fake-ghidra/openapi/values.ts";
import { schemaOf } from "./calls.ts";
import { holdsMarker } from "./operations.ts";

type Args = Record<string, unknown>;

/** One call of a tool on one operation. */
export interface Sample {
  args: Args;
  /** What its main request carried. */
  values: Args;
  others: { route: string; isChange: boolean }[];
}

export function mappingOf(tool: ListedTool, route: Operation, samples: Sample[]): Omit<Mapping, "tool"> {
  const links = linksIn(tool, samples);
  const linked = new Set([...links.values()].flat());
  const fitting = samples.filter((sample) => showsEachArgument(tool, links, sample));
  const usable = fitting.length > 0 ? fitting : samples;
  const sends: Args = {};
  const computes: string[] = [];
  for (const { name } of route.params) {
    const givers = [...links.keys()].filter((each) => links.get(each)?.includes(name));
    const [argument] = givers;
    const unasked = usable.filter(({ args }) => !givers.some((each) => Object.hasOwn(args, each)));
    const [value, ...others] = distinct(unasked.map(({ values }) => ({ of: values[name] }))).map(({ of }) => of);
    const isDerived = unasked.some(({ args }) =>
      Object.values(args).some(
        (marker) => typeof marker === "string" && holdsMarker(JSON.stringify(value) ?? "", marker),
      ),
    );
    const isNested = [...linked].some((param) => param.startsWith(`${name}.`));
    const isUsual = argument && sameValue(schemaOf(tool, argument).default, value);
    // To leave a parameter open would hide the loss of an argument that travels in it. A masked key can be written down.
    const isKey = holdsKey(name, value) && !isUsual && !(argument && value === MASK);
    if (others.length > 0 || isDerived || isNested || isKey) computes.push(name);
    else if (value !== undefined && !isUsual) sends[name] = value;
  }
  // The most that any call sent of each.
  const counts = usable
    .flatMap(({ others }) => [
      ...groupBy(
        others.map((other) => other.route),
        (id) => id,
      ).values(),
    ])
    .sort((a, b) => a.length - b.length);
  const also = [...new Map(counts.map((ids) => [ids[0], ids])).values()].flat();
  // The snapshot holds what a mapping leaves open, for each example. So one of them has all the arguments.
  const isOpen = computes.length > 0 || usable.some(({ others }) => others.some(({ isChange }) => isChange));
  const [fullest] = usable.map(({ args }) => args).sort((a, b) => Object.keys(b).length - Object.keys(a).length);
  return {
    route: route.path,
    arguments: Object.fromEntries(
      [...links].map(([argument, params]) => [argument, params[1] ? params : (params[0] ?? "")]),
    ),
    examples: distinct([...examplesAmong(tool, usable, links), ...(isOpen && fullest ? [fullest] : [])]),
    ...(Object.keys(sends).length > 0 && { sends }),
    ...(computes.length > 0 && { computes }),
    ...(also.length > 0 && { also }),
  };
}

/** An argument travels in a parameter that has one of its values only when the argument has that value. */
function linksIn(tool: ListedTool, samples: Sample[]): Map<string, string[]> {
  const links = new Map<string, string[]>();
  for (const argument of argumentSchemas(tool).keys()) {
    const { default: usual } = schemaOf(tool, argument);
    const carriesIt = (param: string): boolean => {
      const has = ({ values }: Sample, value: unknown): boolean => arrivedAs(value, valueIn(values, param));
      return samples.some((sample) => {
        const value = sample.args[argument];
        const hasAnother = ({ args }: Sample): boolean => !sameJson(args[argument] ?? usual, value);
        return (
          value !== undefined && has(sample, value) && !samples.some((other) => hasAnother(other) && has(other, value))
        );
      });
    };
    const outer = distinct(samples.flatMap(({ values }) => Object.keys(values))).filter(carriesIt);
    const inner = () =>
      distinct(samples.flatMap(({ values }) => innerPaths(values)))
        .filter(carriesIt)
        .slice(0, 1);
    const params = outer.length > 0 ? outer : inner();
    if (params.length > 0) links.set(argument, params);
  }
  return links;
}

function arrivedAs(sent: unknown, arrived: unknown): boolean {
  return arrived !== undefined && (sameValue(sent, arrived) || (isAddressValue(sent) && sameAddress(sent, arrived)));
}

export function isAddressValue(value: unknown): boolean {
  return typeof value === "string" && /^0x[\da-f]+$/.test(value);
}

function valueIn(values: Args, param: string): unknown {
  return Object.hasOwn(values, param) ? values[param] : valueAt(values, param);
}

function innerPaths(value: object, prefix = "", depth = 0): string[] {
  return Object.entries(value).flatMap(([key, child]) => [
    ...(depth > 0 ? [prefix + key] : []),
    ...(typeof child === "object" && child !== null && depth < 3
      ? innerPaths(child, `${prefix}${key}.`, depth + 1)
      : []),
  ]);
}

/** In another call one argument shadows a second, or changes it. */
function showsEachArgument(tool: ListedTool, links: Map<string, string[]>, { args, values }: Sample): boolean {
  return Object.entries(args).every(([argument, sent]) =>
    (links.get(argument) ?? []).every((param) => {
      const arrived = valueIn(values, param);
      return arrived === undefined
        ? sameJson(sent, schemaOf(tool, argument).default ?? false)
        : arrivedAs(sent, arrived);
    }),
  );
}

/** The shortest call, and then as few as show each argument, each flag both ways and each choice. */
function examplesAmong(tool: ListedTool, samples: Sample[], links: Map<string, string[]>): Args[] {
  const calls = distinct(samples.map(({ args }) => args)).sort((a, b) => Object.keys(a).length - Object.keys(b).length);
  const shownBy = (args: Args): string[] =>
    Object.entries(args).flatMap(([name, value]) =>
      links.has(name) ? `${name} ${(typeof value === "boolean" || schemaOf(tool, name).enum) && value}` : [],
    );
  const examples = calls.slice(0, 1);
  for (;;) {
    const shown = examples.flatMap(shownBy);
    const gain = (args: Args): number => shownBy(args).filter((each) => !shown.includes(each)).length;
    const [next] = calls.toSorted((a, b) => gain(b) - gain(a) || shownBy(b).length - shownBy(a).length);
    if (!next || gain(next) === 0) return examples;
    examples.push(next);
  }
}
