// What a live plugin changes in a plan: which cases may run, with which values, and in which order.

import type { Case } from "../../cases/format/case.ts";
import { backendsOf, withScriptOpened } from "../../cases/format/case-parts.ts";
import type { Operation } from "../../cases/format/contract.ts";
import { distinct } from "../../cases/format/io/lists.ts";
import { flagNeededFor } from "../../cases/format/permissions.ts";
import type { Step } from "../../cases/format/step.ts";
import { argumentForParam, pinOfCall, routeOfCall } from "../../cases/format/tool-map.ts";
import { ENDINGS } from "../../cases/format/vocabulary.ts";
import { suiteOf } from "../../reports/results.ts";
import { requiredArguments, routingSteps } from "./routing.ts";
import type { Subject, Variant } from "./select.ts";

/** What the planner knows of the program that a live plugin has open. */
export interface LiveProgram {
  name: string | undefined;
  /** Why nothing may be written to it on the harness's own account. Undefined for the fixture, open by itself. */
  notFixture: string | undefined;
  /** Arguments from the program, for a call with few of them and one with many. Or why it allows no call. */
  callsTo(route: Operation): { least: Record<string, unknown>; most: Record<string, unknown> } | string;
}

type Ground = Pick<Subject, "target" | "routes">;

export function routesCalled({ steps }: Case, { target, routes }: Ground): Operation[] {
  const called = new Set(
    steps
      .flatMap(withScriptOpened)
      .flatMap((step) => [routeOfCall(target, step, routes), ...(pinOfCall(target, step)?.also ?? [])]),
  );
  return routes.filter(({ path }) => called.has(path));
}

/** Whether each of a case's calls to a write asks for a dry run that the route honours. */
export function isTrial({ steps }: Case, route: Operation, { target, routes }: Ground): boolean {
  const calls = steps.flatMap(withScriptOpened).filter((step) => routeOfCall(target, step, routes) === route.path);
  const isOwnFlag = route.params.some(({ name }) => name === "dry_run");
  return (
    route.honours_dry_run === true &&
    !isOwnFlag &&
    calls.length > 0 &&
    calls.every(({ args }) => args?.dry_run === true)
  );
}

/** A deletion that a transaction can roll back touches nothing but the program, so on the fixture it costs nothing. */
export function undoesOnFixture(testCase: Case, { effect, honours_dry_run }: Operation): boolean {
  return testCase.onFixture === true && effect === "destructive" && honours_dry_run === true;
}

/**
 * A read is called with values from the program. A write is a dry run wherever it can be, and is given real values only
 * on the fixture, so that nothing of the user's rests on the plugin's rollback.
 */
function routingStepsOn(program: LiveProgram, route: Operation, { target, backend }: Subject): Step[] | string {
  const calls = program.callsTo(route);
  if (typeof calls === "string") return calls;
  const params = route.params.filter(({ name, required }) => required || argumentForParam(target, route.path, name));
  const flag = backend.trialFlag?.name;
  const canTry =
    flag && route.honours_dry_run && target.features?.["dry-run"] && argumentForParam(target, route.path, flag);
  const trial = canTry ? { [flag]: true } : {};
  if (route.effect !== "read" && (!canTry || program.notFixture)) {
    const named = program.name !== undefined && { program: program.name };
    return routingSteps(route, params).map(({ args = {}, ...step }) => ({
      ...step,
      args: { ...args, ...("program" in args && named), ...trial },
    }));
  }
  const offered = (args: Record<string, unknown>) =>
    Object.fromEntries(Object.entries(args).filter(([name]) => params.some((param) => param.name === name)));
  return distinct([calls.least, calls.most].map(offered)).map((args) => ({
    call: route.path,
    args: { ...requiredArguments(route), ...args, ...trial },
    expect: { forwarded: true, result: { intact: true } },
  }));
}

/** `asked` are the texts of --grep. */
export function forLivePlugin(variant: Variant, subject: Subject, asked: string[]): Variant {
  return onRequest(aimedAtFixture(onLiveProgram(variant, subject), subject), subject, asked);
}

/** A generated routing case, with values that mean something in the open program. */
function onLiveProgram(variant: Variant, subject: Subject): Variant {
  const { testCase, writtenFor } = variant;
  const { program, routes } = subject;
  const path = writtenFor && suiteOf(testCase.id) === "routing" && testCase.steps[0]?.call;
  const route = program && routes.find((each) => each.path === path);
  if (!route) return variant;
  const steps = routingStepsOn(program, route, subject);
  return typeof steps === "string"
    ? { ...variant, notInProgram: steps }
    : { ...variant, testCase: { ...testCase, steps } };
}

/** A built-in case that closes something, or really changes a program of the user's, runs only if it is asked for. */
function onRequest(variant: Variant, subject: Subject, asked: string[]): Variant {
  const { testCase, writtenFor } = variant;
  const harmOf = (route: Operation): string | undefined => {
    if (asked.some((text) => text.includes(route.path.slice(1)))) return undefined;
    if (route.ends) return route.ends === "ghidra" ? "ends Ghidra" : `closes the ${route.ends}`;
    const isKept = route.effect !== "read" && subject.program?.notFixture && !isTrial(testCase, route, subject);
    return isKept ? "makes a real change, and the open program is not the fixture" : undefined;
  };
  const harm = writtenFor && routesCalled(testCase, subject).map(harmOf).find(Boolean);
  if (!harm || reasonInLiveMode(variant, subject)) return variant;
  return { ...variant, testCase: { ...testCase, skip: `it ${harm}, so it runs only if --grep names its route` } };
}

/** Names the fixture in each call, so that none can land in a program that is opened during the run. */
function aimedAtFixture(variant: Variant, { program, target, routes }: Subject): Variant {
  const { testCase } = variant;
  if (!testCase.onFixture || program?.name === undefined) return variant;
  const steps = testCase.steps.map((step) => {
    const route = routes.find(({ path }) => path === routeOfCall(target, step, routes));
    const takesIt =
      route?.params.some(({ name }) => name === "program") && argumentForParam(target, route.path, "program");
    return takesIt ? { ...step, args: { ...step.args, program: program.name } } : step;
  });
  return { ...variant, testCase: { ...testCase, steps } };
}

/** The sweep's writes may spoil what other cases read, and nothing works after a case that closes something. */
export function inSafeOrder(variants: Variant[], subject: Subject): Variant[] {
  const ranked = variants.map((variant) => {
    const { testCase } = variant;
    const routes = routesCalled(testCase, subject);
    const ending = Math.max(-1, ...routes.map(({ ends }) => (ends ? ENDINGS.indexOf(ends) : -1)));
    if (ending >= 0) return { variant: { ...variant, testCase: { ...testCase, shared: false } }, rank: 2 + ending };
    const isSweptWrite = suiteOf(testCase.id) === "routing" && routes.some(({ effect }) => effect !== "read");
    return { variant, rank: Number(isSweptWrite) };
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ variant }) => variant);
}

/** Why a case cannot run on a live plugin, or without one. The relay does not rely on this: it checks each request. */
export function reasonInLiveMode(
  { testCase, writtenFor, notInProgram }: Variant,
  subject: Subject,
): string | undefined {
  const { live, program } = subject;
  if (!live) return testCase.onFixture ? "it needs a real Ghidra, which --backend names" : undefined;
  const backends = backendsOf(testCase).map(([, backend]) => backend);
  const shapesFake =
    backends.length > 1 ||
    backends.some(({ server: _profile, ...setup }) => Object.keys(setup).length > 0) ||
    testCase.steps.some(({ replies, start, stop, release }) => replies ?? start ?? stop ?? release);
  if (shapesFake) return "it scripts the fake plugin, and this run has a live one";
  if (writtenFor && suiteOf(testCase.id) === "arguments")
    return "its values are made up, and mean nothing to a live plugin";
  if (live.server && backends.some(({ server }) => server !== live.server))
    return `the live plugin is the ${live.server} server`;
  if (testCase.onFixture && (!program || program.notFixture)) {
    return `it writes to the program, and ${program?.notFixture ?? "this plugin cannot show which program is open"}. Import the sample.elf that "ghidra-harness fixture elf64" writes, and open it alone`;
  }

  const needed = routesCalled(testCase, subject).map((route) =>
    undoesOnFixture(testCase, route) ? "write" : route.effect,
  );
  const flags = new Set(needed.flatMap((effect) => flagNeededFor(effect, live) ?? []));
  return flags.size > 0
    ? `it would change the live Ghidra, which needs ${[...flags].sort().join(" and ")}`
    : notInProgram;
}
