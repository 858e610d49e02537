// A server with a cache answers a repeated read itself, and so would never meet what a step has set up for it.

import type { Case } from "../../cases/format/case.ts";
import { backendsOf, expectedRoutes } from "../../cases/format/case-parts.ts";
import type { Operation } from "../../cases/format/contract.ts";
import type { Step } from "../../cases/format/step.ts";
import { CACHE, type Target } from "../../cases/format/target.ts";
import { routeOfCall } from "../../cases/format/tool-map.ts";
import { plainWrites } from "./roles.ts";

/** Puts a write, after which a correct cache is empty, before each read that has to reach the plugin. */
export function pastCache(testCase: Case, routes: () => readonly Operation[], target: Target): Case {
  if (!target.features?.[CACHE]) return testCase;
  const served = routes();
  const routeOf = (step: Step) => routeOfCall(target, step, served);
  const isRead = (step: Step) => served.some(({ path, effect }) => effect === "read" && path === routeOf(step));

  // A write that the case or its schema has no other use for disturbs no count.
  const awaited = testCase.steps.flatMap(({ until, route }) => (until && route) || []);
  const counted = [...expectedRoutes({ ...testCase, steps: [] }), ...awaited];
  const listed = backendsOf(testCase).flatMap(([, { only = [] }]) => only);
  const used = [...listed, ...testCase.steps.map(routeOf), ...expectedRoutes(testCase)];
  const writes = plainWrites(served, target).filter(({ call }) => !counted.includes(call));
  const write = writes.find(({ call }) => !used.includes(call)) ?? writes[0];
  if (!write) return testCase;

  const pending = new Set<string>();
  const steps = testCase.steps.flatMap((step, index) => {
    const later = testCase.steps.slice(index);
    const isDue =
      step.background !== undefined
        ? later.some((each) => each.background !== undefined && isRead(each))
        : step.stop !== undefined
          ? later.some(isRead) && (testCase.ready === undefined || testCase.steps.slice(0, index).some(isRead))
          : step.replies !== undefined && isRead(step);
    // Behind a call that is held, the write might wait for ever.
    const before = isDue && pending.size === 0 ? [write] : [];
    if (step.background !== undefined) pending.add(step.background);
    pending.delete(step.await ?? step.cancel ?? "");
    return [...before, step];
  });
  if (steps.length === testCase.steps.length) return testCase;
  const backends = backendsOf(testCase).map(([name, backend]) => [
    name,
    backend.only ? { ...backend, only: [...new Set([...backend.only, write.call])] } : backend,
  ]);
  return { ...testCase, steps, backends: Object.fromEntries(backends) };
}
