// Fits a case in which the plugin comes up after the server to what the target says of that server.

import type { Case } from "../../cases/format/case.ts";
import { startsWithoutPlugin } from "../../cases/format/case-parts.ts";
import type { Step } from "../../cases/format/step.ts";
import type { Subject } from "./subject.ts";

/** Writes out the calls for which a `start` step's `connect` stands. */
export function withConnectCalls(steps: Step[], { target: { connect: calls = [], load = [] } }: Subject): Step[] {
  return steps.flatMap(({ connect, ...step }) => (connect ? [step, ...calls, ...load] : step));
}

/** A server that may take its tools from the plugin need have none until that is up and a client has connected. */
export function withoutEarlyTools(testCase: Case, { target, contract }: Subject): Case {
  const { features = {}, housekeeping = [], tools } = target;
  // A mapping that somebody wrote shows that the tools are the server's own. A learned one does not.
  const mayAsk = "schema-tools" in features || (housekeeping.length > 0 && (contract.learned || !tools));
  if (!mayAsk || !startsWithoutPlugin(testCase)) return testCase;
  const up = testCase.steps.findIndex(({ start }) => start);
  const steps = testCase.steps.filter(({ expect }, index) => index > up || !expect?.tools);
  // A target's `connect` has only what the server needs when the plugin is there first.
  const connecting = Object.entries(tools ?? {}).flatMap(([call, { route, examples }]): Step[] =>
    !route && examples?.[0] && /^(re)?connect/i.test(call) ? [{ call, args: examples[0] }] : [],
  );
  return { ...testCase, steps: steps.flatMap((step) => (step.start ? [step, ...connecting] : step)) };
}
