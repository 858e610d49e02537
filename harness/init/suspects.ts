// What a bridge sends that is most likely a bug. Such a thing is reported and not written down, so that a run fails on it.

import type { RequestEvent } from "../../cases/format/backend-events.ts";
import type { Operation } from "../../cases/format/contract.ts";
import { effectOfVerb, PLAIN_READS, wordsOf } from "../../cases/format/effects.ts";
import type { ListedTool, Mapping } from "../../cases/format/tool-map.ts";
import { holdsMarker, pathOf } from "./operations.ts";
import type { Observed } from "./recorder.ts";

/** A change to these is none to the program. */
const OF_THE_CONNECTION = /session|client|login|auth|connect|register|token|transaction|lock/i;
const REMOVALS = ["delete", "remove", "erase", "drop"];

function changeVerbOf(path: string): string | undefined {
  const verb = wordsOf(path).find(effectOfVerb);
  const effect = effectOfVerb(verb ?? "");
  return (effect === "write" || effect === "destructive") && !OF_THE_CONNECTION.test(path) ? verb : undefined;
}

/** Whether its path says that it changes the program. */
export function isSureChange({ url }: RequestEvent): boolean {
  return changeVerbOf(pathOf(url)) !== undefined;
}

/** A change beside a call's own request, with none of its arguments, that the tool does not say that it makes. */
export function isUnasked(
  request: RequestEvent,
  { args, requests }: Observed,
  { name, description }: ListedTool,
): boolean {
  const isBare = (each: RequestEvent): boolean => {
    const verb = changeVerbOf(pathOf(each.url));
    const isAnnounced = `${name} ${description}`.toLowerCase().includes(verb?.replace(/e$/, "") ?? "");
    const text = each.url + JSON.stringify(each.body);
    return (
      !isAnnounced &&
      !Object.values(args)
        .flat()
        .some((marker) => holdsMarker(text, marker))
    );
  };
  return isBare(request) && !requests.every(isBare);
}

/** Why a tool's name and its route cannot both be right. */
export function contradiction({ name }: ListedTool, { path, template = path, method }: Operation): string | undefined {
  const own = wordsOf(name).filter(effectOfVerb);
  const theirs = wordsOf(template.replace(/\{.*?\}/g, "")).filter(effectOfVerb);
  const [said = "", done = method === "DELETE" ? "delete" : (theirs[0] ?? "")] = [own[0]];
  const agrees = [done, ...theirs].some((verb) => own.some((each) => effectOfVerb(each) === effectOfVerb(verb)));
  const reads = (verb: string): boolean => PLAIN_READS.split(" ").includes(verb);
  const changes = (verb: string): boolean => ["write", "destructive"].includes(effectOfVerb(verb) ?? "");
  const isAtOdds =
    (reads(said) && changes(done)) || (changes(said) && reads(done)) || (changes(said) && REMOVALS.includes(done));
  return isAtOdds && !agrees ? `its name says ${said}, and it sends ${method} ${template}` : undefined;
}

/** Two arguments, each of which travels in the parameter that is named like the other. */
export function crossedIn({ arguments: links = {} }: Mapping): [string, string] | undefined {
  const pairs = Object.entries(links).flatMap(([argument, param]) =>
    typeof param === "string" ? { argument, param } : [],
  );
  const likeness = (a: string, b: string): number => {
    const [ours, theirs] = [new Set(wordsOf(a)), new Set(wordsOf(b))];
    return [...ours].filter((word) => theirs.has(word)).length / new Set([...ours, ...theirs]).size;
  };
  const fitsBetter = (one: (typeof pairs)[number], other: typeof one): boolean =>
    likeness(one.argument, other.param) > likeness(one.argument, one.param);
  return pairs
    .flatMap((one) =>
      pairs
        .filter((other) => fitsBetter(one, other) && fitsBetter(other, one))
        .map((other): [string, string] => [one.argument, other.argument]),
    )
    .at(0);
}
