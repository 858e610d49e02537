import type { Case } from "../../cases/format/case.ts";
import { backendsOf, endsServer, predecessorsOf, scriptedReplies } from "../../cases/format/case-parts.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import { type Manifest, type Session, type Skip, sessionName } from "../../cases/format/manifest.ts";
import { SNAPSHOT_SUITE } from "../../cases/format/snapshot.ts";
import { hasBackend, type Target } from "../../cases/format/target.ts";
import { withRoutes } from "../../cases/format/tool-map.ts";
import { notRun, suiteOf } from "../../reports/results.ts";
import { MOST_SLOW_IN_A_ROW } from "./each-tool.ts";
import { inSafeOrder } from "./live.ts";
import { probeSessions } from "./probes.ts";
import { selectCases } from "./select.ts";
import { type Capabilities, skipReasons } from "./skips.ts";
import type { Subject, Variant } from "./subject.ts";

const WAITING_SERVERS = 12;

export type Plan = Pick<Manifest, "sessions" | "skipped">;

/** Sets aside the cases that cannot run, each with its reason, and puts the rest into sessions. */
export function planRun(variants: Variant[], subject: Subject, around: Capabilities, earlierSessions = 0): Plan {
  const { target } = subject;
  const reasonToSkip = skipReasons(subject, around);
  const skipped: Skip[] = [];
  const canSwitch = !around.attached && !subject.live;
  const routes = hasBackend(target) ? subject.routes : [];
  const runnable = (subject.live ? inSafeOrder(variants, subject) : variants)
    .map((variant) => withWanted(variant, canSwitch ? target : undefined))
    .filter((variant) => {
      const { testCase } = variant;
      const before = skipped.find(({ id }) => predecessorsOf(testCase).includes(id));
      const found =
        reasonToSkip(variant) ??
        (before && { cause: before.cause, reason: `it builds on ${before.id}, and ${before.reason}` });
      if (found) skipped.push({ id: testCase.id, ...found });
      return found === undefined;
    })
    .map((variant) => ({ ...variant, testCase: withRoutes(variant.testCase, target, routes) }));

  const plain = runnable.filter(({ row }) => !row);
  const sessions = [...groupBy(plain, (variant) => sharingKey(variant, subject)).values()]
    .flatMap(sideBySide)
    .map((group, index): Session => {
      const [{ testCase, transport }] = group;
      const name = sessionName(earlierSessions + index, group.length > 1 ? "shared" : testCase.id);
      const cases = onOneServer(group);
      refuseLostPredecessors(cases);
      return { name, transport, cases, ...(isBrief(group, subject) && { brief: true }) };
    });
  return { sessions: [...sessions, ...probeSessions(runnable, subject, earlierSessions + sessions.length)], skipped };
}

/** Those of the suites that are not all about what the server does not offer. */
export function applyingSuites(suites: string[], subject: Subject): string[] {
  const selection = { suites, casePaths: [], transports: [], profiles: [] };
  const around = { isolated: true, attached: false, ipv6: true, runUserFolder: true };
  const { sessions, skipped } = planRun(selectCases(selection, subject), subject, around);
  const untested = skipped.filter(({ cause }) => notRun(cause, "").status === "untested");
  const applying = new Set([...sessions.flatMap(({ cases }) => cases), ...untested].map(({ id }) => suiteOf(id)));
  return suites.filter((name) => applying.has(name));
}

/** Many cases that each wait would take minutes on one server. Those that call every read wait long enough by themselves. */
function sideBySide(group: [Variant, ...Variant[]]): [Variant, ...Variant[]][] {
  const slow = group.filter(({ testCase }) => testCase.slow && testCase.id.startsWith("faults/each-"));
  const serverOf = (variant: Variant): number | string => {
    if (variant.testCase.id.startsWith("faults/every-read/")) return "every read";
    return slow.length > MOST_SLOW_IN_A_ROW && slow.includes(variant)
      ? slow.indexOf(variant) % WAITING_SERVERS
      : "rest";
  };
  return [...groupBy(group, serverOf).values()];
}

function refuseLostPredecessors(cases: Case[]): void {
  for (const [position, testCase] of cases.entries()) {
    const lost = predecessorsOf(testCase).find((id) => !cases.slice(0, position).some((earlier) => earlier.id === id));
    if (!lost || !testCase.definedAt) continue;
    throw new InputError(
      `${testCase.definedAt}: ${testCase.id} builds on ${lost}, which would not run before it on the same server. ` +
        'Give both "shared: true" and the same setup.',
    );
  }
}

function withWanted(variant: Variant, target: Target | undefined): Variant {
  const { wants, ...testCase } = variant.testCase;
  if (!wants) return variant;
  const needs = [...(testCase.needs ?? []), ...wants.filter((name) => Object.hasOwn(target?.features ?? {}, name))];
  return { ...variant, testCase: needs.length > 0 ? { ...testCase, needs: [...new Set(needs)] } : testCase };
}

/** Cases share a server if they allow it and would start it in just the same way. */
function sharingKey({ testCase, transport, takesAnySchema, writtenFor }: Variant, subject: Subject): string {
  const { target, backend: rules } = subject;
  const { id, shared, ready = "loaded", opening, env, flags, bind, needs = [] } = testCase;
  const switchedOn = needs.filter((name) => Object.keys(target.features?.[name] ?? {}).length > 0).sort();
  const backends = backendsOf(testCase).map(([name, backend]) => [
    name,
    takesAnySchema ? { ...backend, only: undefined } : backend,
  ]);
  // A launched backend's own cases close it and wait for its deadlines, so the general ones run beside them.
  const isApart = rules.closedBy !== undefined && writtenFor === "any";
  return shared
    ? JSON.stringify([
        suiteOf(id) === SNAPSHOT_SUITE,
        transport,
        ready,
        opening,
        env,
        flags,
        bind,
        backends,
        switchedOn,
        isApart,
      ])
    : id;
}

/** An orderly exit costs a fifth of a start. The built-in cases with faults show what a server sends as it ends. */
function isBrief(group: Variant[], { backend }: Subject): boolean {
  const isPlain = ({ testCase, writtenFor }: Variant): boolean =>
    writtenFor !== undefined &&
    !testCase.agent &&
    scriptedReplies(testCase).length === 0 &&
    suiteOf(testCase.id) !== "routing";
  return backend.runsApart === true && group.every(isPlain);
}

/** A server may not get over a plugin that was down, and nothing can follow its own end. */
function disruption(testCase: Case): number {
  return endsServer(testCase) ? 2 : Number(testCase.steps.some(({ stop }) => stop !== undefined));
}

/** Gives the cases one schema that serves them all, and puts those last that disrupt the server most. */
function onOneServer(group: Variant[]): Case[] {
  const cases = group.map(({ testCase }) => testCase).sort((a, b) => disruption(a) - disruption(b));
  if (!group.some(({ takesAnySchema }) => takesAnySchema)) return cases;
  const joined = backendsOf(cases[0] as Case).map(([name, { only: _, ...backend }]) => {
    const lists = cases.map(({ backends }) => backends?.[name]?.only);
    return [name, lists.includes(undefined) ? backend : { ...backend, only: [...new Set(lists.flat())] }];
  });
  return cases.map((testCase) => ({ ...testCase, backends: Object.fromEntries(joined) }));
}
