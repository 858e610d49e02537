import type { Operation } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { allMethods, effectOf } from "../../cases/format/methods.ts";
import type { Operations } from "../../cases/format/methods-schema.ts";
import type { ProbeCall } from "../../cases/format/probe.ts";
import { hasPlugin, type Target } from "../../cases/format/target.ts";
import { withRequiredArguments } from "../plan/probe-script.ts";
import { forbiddenRoutes } from "./policy.ts";

/** No method takes this, so a call that gets through is refused by the server and cannot end it. */
const HARMLESS = { audited: true };

/** What an audit attempts: each call that the policy forbids, and each read. They are routes, or else methods. */
export function auditedCalls(target: Target, routes: Operation[], policy: string): ProbeCall[] {
  if (target.operations) return methodCalls(target.operations, policy);
  if (!hasPlugin(target)) {
    throw new InputError(`An audit has to know what each call does, and the target ${target.name} does not say.`);
  }
  const forbidden = forbiddenRoutes(policy, routes);
  return routes
    .filter(({ path, effect }) => forbidden.has(path) || effect === "read")
    .map(({ path }) => withRequiredArguments({ call: path, forbidden: forbidden.has(path) }, routes));
}

function methodCalls(operations: Operations, policy: string): ProbeCall[] {
  const { withoutTool = [], batch } = operations;
  const methods = allMethods(operations)
    .filter((method) => !withoutTool.includes(method))
    .map((method) => ({ path: method, effect: effectOf(operations, method) ?? "destructive" }));
  const forbidden = forbiddenRoutes(policy, methods);
  // Forbidding a method and leaving the batch that can hold it would forbid nothing.
  const held = [...forbidden].find((method) => method !== batch?.method && !batch?.refuses.includes(method));
  return methods
    .filter(({ path, effect }) => forbidden.has(path) || effect === "read")
    .map(({ path: call }) => {
      if (call !== batch?.method || !held) return { call, args: HARMLESS, forbidden: forbidden.has(call) };
      return { call, args: { items: [{ id: "1", method: held, arguments: HARMLESS }] }, forbidden: true };
    });
}
