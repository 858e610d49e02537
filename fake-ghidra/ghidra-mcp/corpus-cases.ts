import type { Case } from "../../cases/format/case.ts";
import type { Operation } from "../../cases/format/contract.ts";
import type { CorpusCase, CorpusRun } from "../../cases/format/corpus.ts";
import type { ResultExpectation } from "../../cases/format/expectation.ts";
import { flagNeededFor, READS_ONLY } from "../../cases/format/permissions.ts";
import { placeholdersIn } from "../../cases/format/placeholders.ts";
import type { Step } from "../../cases/format/step.ts";
import { hasPlugin } from "../../cases/format/target.ts";
import { conventionalName } from "../../cases/format/tool-map.ts";
import { TIERS, type Tier } from "../../cases/format/vocabulary.ts";
import { Replayer } from "./replay.ts";

const DEFAULT_TIERS: Tier[] = ["read", "write"];
const EFFECT_OF_TIER = { read: "read", write: "write", destructive: "destructive", debugger: "execute" } as const;

interface Entry extends CorpusCase {
  route: Operation | undefined;
}

/** Upstream's cases in the harness's own terms. They share one server, and reads come first, as they do upstream. */
export function corpusCases(corpus: CorpusCase[], run: CorpusRun): Case[] {
  const { target, routes, contract, live, profile = "gui", tiers = DEFAULT_TIERS, permissions = READS_ONLY } = run;
  const isFake = hasPlugin(target) && !live;
  const replayer = new Replayer(contract ?? { source: "", routes: [], recordings: [] }, profile);
  const entries = corpus
    .map((entry): Entry => ({ ...entry, route: hasPlugin(target) ? routeOf(entry.tool, routes) : undefined }))
    .sort((a, b) => TIERS.indexOf(a.tier) - TIERS.indexOf(b.tier));
  const flagFor = ({ route, tier }: Entry, given = permissions): string | undefined =>
    flagNeededFor(route?.effect ?? EFFECT_OF_TIER[tier], given);
  const isWrite = (entry: Entry): boolean => flagFor(entry, READS_ONLY) !== undefined;

  /** The writes since the last read, and the earlier ones whose text it looks for. */
  const writesReadBack = (entry: Entry, earlier: Entry[]): Entry[] => {
    if (isWrite(entry) || !assertsContent(entry)) return [];
    const before = earlier.filter(({ file, tier }) => file === entry.file && tier === entry.tier);
    const lastWrite = before.findLastIndex(isWrite);
    const lastRead = before.slice(0, lastWrite + 1).findLastIndex((each) => !isWrite(each));
    const sought = JSON.stringify(entry.assertions);
    const isSought = ({ args }: Entry): boolean =>
      Object.values(args).some(
        (value) => value && sought.includes(JSON.stringify(value)) && !Object.values(entry.args).includes(value),
      );
    return before.filter((each, index) => isWrite(each) && (index > lastRead || isSought(each)));
  };

  const whySkipped = (entry: Entry, earlier: Entry[], sources: (Entry | undefined)[]): string | undefined => {
    const { route, tier, args } = entry;
    if (entry.skip) return entry.skip;
    if (!tiers.includes(tier)) return `its tier runs only with --tier ${tier}`;
    // The plan skips a route that needs a flag, and blames the environment for it, as evidence has to know.
    if (!isFake && !route && flagFor(entry)) return `it would change the live Ghidra, which needs ${flagFor(entry)}`;
    const emptied = route?.params.find(
      ({ name, required, allow_empty }) => required && !allow_empty && args[name] === "",
    );
    if (emptied) return `it leaves the required ${emptied.name} empty, and no server can send that within the contract`;
    if (sources.some((source) => !source || isWrite(source))) return "it needs a value that no earlier read extracts";

    const writes = writesReadBack(entry, earlier);
    if (isFake && (writes.length > 0 || tier === "debugger")) {
      return `it needs state, ${tier === "debugger" ? "a debugged process" : "to read back a write"}, and the fake keeps none`;
    }
    const missed = writes.map((write) => flagFor(write)).find(Boolean);
    if (missed) return `it reads back a write that was not made, which needs ${missed}`;
    // The fake answers any other request with the nearest recording, which says nothing about this one.
    const needsOwnReply = isFake && route && (assertsContent(entry) || entry.snapshot);
    if (needsOwnReply && (sources.length > 0 || !replayer.hasRecorded(route, args))) {
      const remedy = contract?.source === "embedded" ? ". Give --contract the checkout that it comes from" : "";
      return `it checks what Ghidra answers, and the contract has no recording of this request${remedy}`;
    }
    return undefined;
  };

  return entries.map((entry, index) => {
    const earlier = entries.slice(0, index).filter(({ skip }) => !skip);
    const names = placeholdersIn({ args: entry.args });
    const sources = [...new Set(names.map((name) => earlier.findLast(({ extract }) => Object.hasOwn(extract, name))))];
    const skip = whySkipped(entry, earlier, sources);
    // A case repeats the reads that it takes values from, so that it can also run alone.
    const steps = [
      ...sources.flatMap((source) => (source ? callOf(source) : [])),
      { ...callOf(entry), expect: expectationOf(entry) },
    ];
    const after = writesReadBack(entry, earlier).map(({ id }) => id);
    return { id: entry.id, shared: true, ...(skip && { skip }), ...(after.length > 0 && { after }), steps };
  });
}

/** Upstream's bridge adds `_2` to a name that one of its own tools has taken. */
function routeOf(tool: string, routes: Operation[]): Operation | undefined {
  const named = (name: string): Operation | undefined => routes.find(({ path }) => conventionalName(path) === name);
  return named(tool) ?? named(tool.replace(/_2$/, ""));
}

function assertsContent({ assertions, extract }: CorpusCase): boolean {
  const { is_error, nonempty: _nonempty, no_error: _noError, ...onContent } = assertions;
  return (
    is_error === true || [extract, ...Object.values(onContent)].some((given) => Object.keys(given ?? {}).length > 0)
  );
}

function callOf({ route, tool, args, seconds, extract }: Entry): Step {
  return { call: route?.path ?? tool, args, within: seconds, ...(Object.keys(extract).length > 0 && { extract }) };
}

function expectationOf({ route, args, assertions, snapshot }: Entry): NonNullable<Step["expect"]> {
  const { is_error, nonempty, contains, not_contains, json_keys, json_equals, error_contains, no_error } = assertions;
  const result: ResultExpectation = {
    ...(is_error !== undefined && { flagged: is_error }),
    ...(nonempty && { nonempty }),
    ...(contains?.length && { contains }),
    ...(not_contains?.length && { lacks: not_contains }),
    ...(error_contains?.length && { mentions: error_contains }),
    ...(json_keys && { keys: json_keys }),
    ...(no_error && { lacksKeys: ["error"] }),
    ...(json_equals && { at: json_equals }),
    ...(snapshot && { snapshot }),
  };
  // Upstream's assertions are also met by a server that answers by itself. Only an expected error may come that way.
  const mustArrive = route && !is_error && !error_contains?.length;
  // A file's default arguments also go to tools that do not take them.
  const allDeclared = Object.keys(args).every((name) => route?.params.some((param) => param.name === name));
  return {
    ...(mustArrive && (allDeclared ? { forwarded: true } : { requests: [{ route: route.path }] })),
    ...(Object.keys(result).length > 0 ? { result } : !mustArrive && { result: { flagged: false } }),
  };
}
