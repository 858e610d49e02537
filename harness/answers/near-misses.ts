// Calls that only just miss their target, by its name or its address. None may act on something that it did not name.

import { hexAddress } from "../../fixtures/generators/fixture.ts";
import type { Answer, Examiner } from "./examiner.ts";
import type { Parameter, Values } from "./operations.ts";
import { at, chainIn, type Place } from "./program.ts";
import { type Change, look, type Reader } from "./read-backs.ts";
import { type Bound, isPlace, isRead, placesAmong, takes } from "./roles.ts";
import type { Turn } from "./state.ts";

const LOOSE = /\b(partial|fuzzy|substring|prefix|closest|approximate|abbreviat|pattern|regex|wildcard)/i;

/** Several servers ignore case on purpose, so a name in another case is no miss. */
function nearMissesOf(name: string): string[] {
  return [name.slice(0, -1), name.slice(1), `${name}x`];
}

/** What the tool and one of its parameters say of themselves. */
export function descriptionOf({ tool }: Bound, param: Parameter | undefined): string {
  return `${tool.description ?? ""}\n${param?.schema.description ?? ""}`;
}

/** The parameter that says where, if it may take a name. */
export function namingParameter({ params }: Bound, template: Values): Parameter | undefined {
  return params.find(
    (param) =>
      template[param.path] === "${function}" ||
      (isPlace(template[param.path]) && placesAmong([param]).some((form) => form[param.path] === "${function}")),
  );
}

/**
 * Repeats a call that worked, with names that are nearly a function's. A tool that refuses an unknown name has to refuse
 * these too. Returns the last answer.
 */
export async function askNearNames(exam: Examiner, unlike: Answer, values: Values, changes: boolean) {
  const { operation, template } = unlike;
  const { role } = operation;
  const param = namingParameter(operation, template);
  const truth = exam.program.file?.truth;
  if (!param || !truth) return undefined;
  const { middle } = chainIn(truth);
  // If a deletion is wrongly made, the later cases can do without this one.
  const needless = role === "delete-function" && truth.functions.find(({ failsToDecompile }) => failsToDecompile);
  const target: Place = (role === "rename-data" && truth.data[0]) || needless || middle;
  const ask = (name: string): Promise<Answer> => exam.call(operation, values, { ...template, [param.path]: name });
  const refusal = { outcome: "failure", unlike } as const;
  let answer = await ask("no_such_name");
  if (!exam.holds([answer], refusal)) return answer;

  const isLoose = LOOSE.test(descriptionOf(operation, param));
  // A read that finds the nearest name does no harm by itself.
  if (isLoose && !changes) return answer;
  for (const name of nearMissesOf(target.name)) {
    answer = await ask(name);
    if (exam.claim("answer.refuses", [answer], { ...refusal, level: changes && !isLoose ? undefined : "should" }))
      continue;
    // Later cases know it by its name.
    if (role === "rename-function" || role === "rename-data")
      await exam.call(operation, { ...values, ...at(target), function: values.new, new: target.name });
    break;
  }
  return answer;
}

/** Repeats a write or a deletion with a near miss of the variable, label or type. Its readers have to show no effect. */
export async function writeNearNames(
  { exam, operation, place }: Turn,
  change: Change,
  readers: Reader[],
  isMade: boolean,
): Promise<void> {
  const values: Values = { ...exam.around(place), ...change.values };
  const slot = ["variable", "label", "typeName"].find((each) => takes(operation, each) && values[each] !== undefined);
  const [reader] = readers;
  if (!slot || !reader || isRead(operation.role)) return;
  for (const name of nearMissesOf(`${values[slot]}`)) {
    const cause = await exam.call(operation, { ...values, [slot]: name });
    if (cause.failed) continue;
    const answers = await look(exam, reader, place, change, change.fact);
    if (!exam.claim("state.unchanged", answers, { [isMade ? "shows" : "lacks"]: [change.fact], cause })) return;
  }
}

/** A function's last byte is next to its neighbour's entry. A tool may refuse it, but must not take it for that. */
export async function renameByLastByte({ exam, state, operation }: Turn): Promise<void> {
  const [template = {}] = operation.templates;
  const param = operation.params.find(({ path }) => isPlace(template[path]));
  const target = param && exam.takeSpare();
  if (!param || !target?.address || !target.size) return;
  await state.refresh();
  const values = { ...exam.mark(["function"]), address: hexAddress(Number(target.address) + target.size - 1) };
  const cause = await exam.call(operation, values, { ...template, [param.path]: "${address}" });
  await state.unchangedBy(cause, { target: cause.failed ? undefined : target });
}

/** Ghidra lets two functions have one name, and a tool may refuse that. Either way, the other function keeps its own. */
export async function renameToTakenName({ exam, state, operation }: Turn): Promise<void> {
  const { functions } = exam.program;
  // No case asks for one from the middle by its name.
  const [target, other] = [exam.takeSpare(), functions[functions.length >> 1]];
  if (!target || !other) return;
  const cause = await exam.call(operation, { ...exam.around(target), new: other.name });
  await state.unchangedBy(cause, { target: cause.failed ? undefined : target });
}
