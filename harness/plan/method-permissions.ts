import type { Case } from "../../cases/format/case.ts";
import { withScriptOpened } from "../../cases/format/case-parts.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import { effectOf, methodsHeldIn, methodsRunBy } from "../../cases/format/methods.ts";
import type { Operations } from "../../cases/format/methods-schema.ts";
import { flagNeededFor, type Permissions } from "../../cases/format/permissions.ts";
import type { Step } from "../../cases/format/step.ts";
import type { Target } from "../../cases/format/target.ts";
import type { Effect } from "../../cases/format/vocabulary.ts";

/** A method of the server's API, as opposed to one of MCP's own. */
const DOTTED_METHOD = /^[a-z]\w*(\.\w+)+$/i;

export function reasonInMethods({ steps }: Case, { name, operations }: Target): string | undefined {
  const needsThem = steps.some(({ expect }) => expect?.tools?.methods ?? expect?.result?.operationsOf);
  return needsThem && !operations ? `the target ${name} declares no operations` : undefined;
}

/** Nothing stands between the cases and such a server's program, so a case that would change it is not run. */
export function missingPermission({ steps }: Case, { operations }: Target, given: Permissions): string | undefined {
  if (!operations) return undefined;
  const effects = steps.flatMap(withScriptOpened).flatMap((step) => effectsOf(step, operations));
  const flags = new Set(effects.flatMap((effect) => flagNeededFor(effect, given) ?? []));
  return flags.size > 0 ? `it would change the program, which needs ${[...flags].sort().join(" and ")}` : undefined;
}

function effectsOf(step: Step, operations: Operations): Effect[] {
  const { call, rpc, args = {}, send, http } = step;
  const ofCall = (name: string, given: Record<string, unknown>): Effect[] =>
    (effectOf(operations, name)
      ? [{ method: name }, ...methodsHeldIn(given)]
      : methodsRunBy(operations, { name, arguments: given })
    ).map(({ method }) => effectOf(operations, method) ?? "destructive");
  if (call !== undefined) return ofCall(call, args);

  const ofMethod = (name: string): Effect | [] =>
    effectOf(operations, name) ?? (DOTTED_METHOD.test(name) ? "destructive" : []);
  const inRequests = methodsHeldIn([{ method: rpc, params: args }, send, http?.json]).flatMap(({ method, params }) =>
    method === "tools/call"
      ? ofCall(String(params.name), isRecord(params.arguments) ? params.arguments : {})
      : ofMethod(method),
  );
  const quoted = [send, http?.text].flatMap((text) => (typeof text === "string" ? text.split('"') : []));
  const inText = quoted.flatMap((word) => (word === "tools/call" ? "destructive" : ofMethod(word)));
  return [...inRequests, ...inText];
}
