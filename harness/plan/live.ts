// What a live plugin changes in a plan: which cases may run, with which values, and in which order.

import { backendsOf, shapesFake } from "../../cases/format/case-parts.ts";
import type { Operation } from "../../cases/format/contract.ts";
import { distinct } from "../../cases/format/io/lists.ts";
import { flagNeededFor } from "../../cases/format/permissions.ts";
import type { Step } from "../../cases/format/step.ts";
import { argumentForParam, routeOfCall } from "../../cases/format/tool-map.ts";
import { ENDINGS } from "../../cases/format/vocabulary.ts";
import { suiteOf } from "../../reports/results.ts";
import { callsIn, effectOf, mayBeSent, withNamedRoutes } from "./live-grants.ts";
import { requiredArguments, routingSteps } from "./made-up.ts";
import type { LiveProgram, Subject, Variant } from "./subject.ts";

/**
 * A read is called with values from the program. A write is a dry run wherever it can be, and is given real values only
 * on the fixture, so that nothing of the user's rests on the plugin's rollback.
 */
function routingStepsOn(program: LiveProgram, route: Operation, { target, backend }: Subject): Step[] | string {
  const calls = program.callsTo(route);
  if (typeof calls === "string") return calls;
  const params = route.params.filter(({ name, required }) => required || argumentForParam(target, route.path, name));
  const { trialFlag: { name: flag } = {}, programParam = "" } = backend;
  const canTry =
    flag && route.honours_dry_run && target.features?.["dry-run"] && argumentForParam(target, route.path, flag);
  const trial = canTry ? { [flag]: true } : {};
  if (route.effect !== "read" && (!canTry || program.notFixture)) {
    const named = program.name !== undefined && { [programParam]: program.name };
    return routingSteps(route, params).map(({ args = {}, ...step }) => ({
      ...step,
      args: { ...args, ...(programParam in args && named), ...trial },
    }));
  }
  const offered = (args: Record<string, unknown>) =>
    Object.fromEntries(Object.entries(args).filter(([name]) => params.some((param) => param.name === name)));
  // A write that names the fixture cannot land in a program that is opened meanwhile.
  const least = route.effect === "read" ? calls.least : { ...calls.least, [programParam]: program.name };
  return distinct([least, calls.most].map(offered)).map((args) => ({
    call: route.path,
    args: { ...requiredArguments(route), ...args, ...trial },
    expect: { forwarded: true, result: { intact: true } },
  }));
}

/** `grep` are the texts of --grep. */
export function forLivePlugin(variants: Variant[], grep: string[], subject: Subject): Variant[] {
  const fitted = variants.map((variant) => aimedAtFixture(onLiveProgram(variant, subject), subject));
  return withNamedRoutes(fitted, grep, subject);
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

/** Names the fixture in each call, so that none can land in a program that is opened during the run. */
function aimedAtFixture(variant: Variant, { program, target, routes, backend }: Subject): Variant {
  const { testCase } = variant;
  const { programParam = "" } = backend;
  if (!testCase.onFixture || program?.name === undefined) return variant;
  const steps = testCase.steps.map((step) => {
    const route = routes.find(({ path }) => path === routeOfCall(target, step, routes));
    const takesIt =
      route?.params.some(({ name }) => name === programParam) && argumentForParam(target, route.path, programParam);
    return takesIt ? { ...step, args: { ...step.args, [programParam]: program.name } } : step;
  });
  return { ...variant, testCase: { ...testCase, steps } };
}

/** The sweep's writes may spoil what other cases read, and nothing works after a case that closes something. */
export function inSafeOrder(variants: Variant[], subject: Subject): Variant[] {
  const ranked = variants.map((variant) => {
    const { testCase } = variant;
    const routes = callsIn(testCase, subject).map(({ route }) => route);
    const ending = Math.max(-1, ...routes.map(({ ends }) => (ends ? ENDINGS.indexOf(ends) : -1)));
    if (ending >= 0) return { variant: { ...variant, testCase: { ...testCase, shared: false } }, rank: 2 + ending };
    const isSweptWrite = suiteOf(testCase.id) === "routing" && routes.some(({ effect }) => effect !== "read");
    return { variant, rank: Number(isSweptWrite) };
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ variant }) => variant);
}

/** Why a case cannot run on a live plugin, or without one. The relay does not rely on this: it checks each request. */
export function reasonInLiveMode(variant: Variant, subject: Subject): string | undefined {
  const { testCase, writtenFor, notInProgram } = variant;
  const { live, program } = subject;
  if (!live) return testCase.onFixture ? "it needs a real Ghidra, which --backend names" : undefined;
  const backends = backendsOf(testCase).map(([, backend]) => backend);
  const isScripted =
    backends.length > 1 ||
    backends.some(shapesFake) ||
    testCase.steps.some(({ replies, start, stop, release }) => replies ?? start ?? stop ?? release);
  if (isScripted) return "it scripts the fake plugin, and this run has a live one";
  if (writtenFor && suiteOf(testCase.id) === "arguments")
    return "its values are made up, and mean nothing to a live plugin";
  if (live.server && backends.some(({ server }) => server !== live.server))
    return `the live plugin is the ${live.server} server`;
  if (testCase.onFixture && (program?.notFixture || program?.fixture !== "sample.elf")) {
    const otherwise = program ? "it is written for the elf64 fixture" : "this plugin cannot show which program is open";
    return `it writes to the program, and ${program?.notFixture ?? otherwise}. Import the sample.elf that "ghidra-harness fixture elf64" writes, and open it alone`;
  }

  const calls = callsIn(testCase, subject);
  const flags = new Set(calls.flatMap((call) => flagNeededFor(effectOf(variant, call, subject), live) ?? []));
  if (flags.size > 0) return `it would change the live Ghidra, which needs ${[...flags].sort().join(" and ")}`;
  const unasked = calls.find((call) => !mayBeSent(variant, call, subject))?.route;
  if (notInProgram || !unasked) return notInProgram;
  const harm =
    program && !program.notFixture
      ? "is not known to stay within the fixture"
      : "would change a program that is not known to be the fixture";
  const how = suiteOf(testCase.id) === "routing" ? `--grep ${testCase.id}` : "a --grep that ends with its name";
  return `${unasked.path} ${harm}. It is sent only if you name it, by ${how} or a case of your own`;
}
