// Which changes a run may ask of a live plugin: those that the user names, and those that stay within the fixture.

import type { Case } from "../../cases/format/case.ts";
import { withScriptOpened } from "../../cases/format/case-parts.ts";
import type { Operation } from "../../cases/format/contract.ts";
import { distinct } from "../../cases/format/io/lists.ts";
import type { Grant } from "../../cases/format/permissions.ts";
import { placeholdersIn } from "../../cases/format/placeholders.ts";
import type { Step } from "../../cases/format/step.ts";
import {
  argumentIn,
  conventionalName,
  mappingOfCall,
  routeOfCall,
  writtenMappings,
} from "../../cases/format/tool-map.ts";
import type { Effect } from "../../cases/format/vocabulary.ts";
import type { Subject, Variant } from "./subject.ts";

/** A route that a case is meant to reach, with the step that calls it. */
interface Call {
  route: Operation;
  step: Step;
}

const unplaced = (id: string): string => id.replace(/@.*/, "");

export function callsIn({ steps }: Case, { target, routes }: Subject): Call[] {
  return steps.flatMap(withScriptOpened).flatMap((step) => {
    const paths = [routeOfCall(target, step, routes), ...(mappingOfCall(target, step)?.also ?? [])];
    return routes.filter(({ path }) => paths.includes(path)).map((route) => ({ route, step }));
  });
}

/** The routes that a case only expects a request to, as where the harness cannot tell a tool's route. */
function alsoExpected(testCase: Case, called: Call[], { routes }: Subject): Call[] {
  const paths = [testCase, ...testCase.steps].flatMap(({ expect: { requests = [], order = [] } = {} }) => [
    ...requests.filter(({ times }) => times !== 0).map(({ route }) => route),
    ...order,
  ]);
  return routes
    .filter((route) => paths.includes(route.path) && !called.some((call) => call.route === route))
    .map((route) => ({ route, step: {} }));
}

/** Marks each case with the routes that the texts of --grep spell. */
export function withNamedRoutes(variants: Variant[], grep: string[], subject: Subject): Variant[] {
  const spelt = variants.flatMap(({ testCase }) =>
    callsIn(testCase, subject)
      .filter(({ route }) => grep.some((text) => spells(text, testCase.id, route, subject)))
      .map(({ route }) => route.path),
  );
  const named = distinct(spelt);
  return variants.map((variant) => ({ ...variant, named }));
}

/** The text has to end with the whole name of the route or of its tool, or be a whole id that holds such a name. */
function spells(text: string, id: string, { path }: Operation, { target }: Subject): boolean {
  if (!id.includes(text)) return false;
  const mappings = writtenMappings(target).filter(({ route, also = [] }) => route === path || also.includes(path));
  const names = [path.slice(1), conventionalName(path), ...mappings.map(({ tool }) => tool)];
  const written = `/${unplaced(text)}/`;
  const isWholeId = unplaced(text) === unplaced(id);
  return names.some((name) => (isWholeId ? written.includes(`/${name}/`) : written.endsWith(`/${name}/`)));
}

function argumentOf({ route, step }: Call, param: string, { target }: Subject): unknown {
  const name = step.call === route.path ? param : argumentIn(mappingOfCall(target, step), param);
  return name === undefined ? undefined : step.args?.[name];
}

function isSet(call: Call, flag: string, subject: Subject): boolean {
  return String(argumentOf(call, flag, subject)).toLowerCase() === "true";
}

/** Only the harness's own choice of program rests on the fixture, and that of a case which asks for it. */
function staysInFixture({ testCase }: Variant, { within_program }: Operation, { program }: Subject): boolean {
  const isMeantForIt = testCase.definedAt === undefined || testCase.onFixture === true;
  return within_program === true && isMeantForIt && program !== undefined && !program.notFixture;
}

/** The effect whose flag a call needs. */
export function effectOf(variant: Variant, call: Call, subject: Subject): Effect {
  const { effect } = call.route;
  const { rollsBack, trialFlag } = subject.backend;
  if (effect === "read")
    return trialFlag && rollsBack?.(call.route) && isSet(call, trialFlag.name, subject) ? "write" : "read";
  // A deletion in the fixture costs nothing.
  const undoes = effect === "destructive" && variant.testCase.onFixture && staysInFixture(variant, call.route, subject);
  return undoes ? "write" : effect;
}

export function mayBeSent(variant: Variant, call: Call, subject: Subject): boolean {
  const { named = [], testCase } = variant;
  // A case of the user's own names all that it calls.
  const isNamed = testCase.definedAt !== undefined || named.includes(call.route.path);
  return isNamed || effectOf(variant, call, subject) === "read" || staysInFixture(variant, call.route, subject);
}

/** What the relay may let through for a case, besides plain reads. It knows a dry run by `trialParam`. */
export function grantsFor(variant: Variant, subject: Subject, trialParam: string): Grant[] {
  if (variant.testCase.examines) return grantsOnFixture(subject);
  const called = callsIn(variant.testCase, subject);
  return [...called, ...alsoExpected(variant.testCase, called, subject)]
    .filter((call) => effectOf(variant, call, subject) !== "read" && mayBeSent(variant, call, subject))
    .map((call) => ({
      route: call.route.path,
      effect: effectOf(variant, call, subject),
      isTrial: isSet(call, trialParam, subject),
      onlyFixture: staysInFixture(variant, call.route, subject),
      programs: programsOf(call, subject),
    }));
}

/** The answers suite chooses its calls as it goes. A contract that does not say what stays in a program has its plain writes. */
function grantsOnFixture({ routes, program }: Subject): Grant[] {
  return routes
    .filter(({ within_program, effect }) => (program ? within_program : effect === "write"))
    .flatMap(({ path }) =>
      [true, false].map((isTrial) => ({ route: path, effect: "write", isTrial, onlyFixture: true })),
    );
}

/** Undefined where the case does not show which program it means. */
function programsOf(call: Call, subject: Subject): string[] | undefined {
  const { program } = subject;
  const asked = String(argumentOf(call, subject.backend.programParam ?? "", subject) ?? "");
  if (!program || placeholdersIn({ args: { asked } }).length > 0) return undefined;
  const current = ["", program.name, program.path].filter((name) => name !== undefined);
  return current.includes(asked) ? current : [asked];
}
