import { groupBy } from "../../cases/format/group-by.ts";
import type { Manifest, Session, Skip } from "../../cases/format/manifest.ts";
import { witnessOf } from "../../cases/format/probe.ts";
import type { Target } from "../../cases/format/target.ts";
import { READS_ONLY } from "../../fake-ghidra/live/permission.ts";
import { contractMisfits } from "./contract-fit.ts";
import { liveMisfit } from "./live-fit.ts";
import { operationsMisfit, permissionMisfit } from "./operation-fit.ts";
import { backendMisfit, fakeMisfit } from "./plugin-need.ts";
import { probeSessions } from "./probes.ts";
import type { Subject, Variant } from "./select.ts";
import { type Misfit, reachMisfit, type Surroundings, surroundingsMisfit, targetMisfit } from "./skips.ts";

export type Plan = Pick<Manifest, "sessions" | "skipped">;

/** Sets aside the cases that cannot run, each with its reason, and puts the rest into sessions. */
export function planRun(variants: Variant[], subject: Subject, around: Surroundings): Plan {
  const { target, routes, permissions = READS_ONLY } = subject;
  const contractMisfit = contractMisfits(routes);
  const skipped: Skip[] = [];
  const runnable = variants.filter((variant) => {
    const { testCase, row } = variant;
    const steps = [...testCase.steps, ...(row ? [witnessOf(row.probe)] : [])];
    const misfit = (cause: Skip["cause"], reason: string | undefined): Misfit | undefined =>
      reason === undefined ? undefined : { cause, reason };
    // What the server does not offer comes first: only a case that applies can be untested.
    const found =
      // A probe has a skip of its own only for a program that this machine lacks.
      misfit(row ? "environment" : "case", testCase.skip) ??
      misfit("target", backendMisfit(testCase, target) ?? targetMisfit(variant, target)) ??
      misfit("target", operationsMisfit(testCase, target)) ??
      misfit("environment", liveMisfit(testCase, subject)) ??
      misfit("harness", fakeMisfit(testCase, target)) ??
      contractMisfit(testCase) ??
      misfit("environment", surroundingsMisfit(testCase, target, around) ?? reachMisfit(variant, target, around)) ??
      misfit("environment", permissionMisfit({ ...testCase, steps }, target, permissions));
    if (found) skipped.push({ id: testCase.id, ...found });
    return found === undefined;
  });

  const groups = [
    ...groupBy(
      runnable.filter(({ row }) => !row),
      (variant) => sharingKey(variant, target),
    ).values(),
  ];
  const sessions = groups.map((group, index): Session => {
    const [{ testCase, transport }] = group;
    const label = group.length > 1 ? "shared" : testCase.id.replace(/[^\w-]+/g, "-").slice(0, 80);
    const name = `${String(index + 1).padStart(3, "0")}-${label}`;
    return { name, transport, cases: group.map((variant) => variant.testCase) };
  });
  return { sessions: [...sessions, ...probeSessions(runnable, { target, routes }, sessions.length)], skipped };
}

/** Cases share a server if they allow it and would start it in just the same way. */
function sharingKey({ testCase, transport }: Variant, target: Target): string {
  const { id, shared, slow, ready, env, flags, bind, backends, needs = [] } = testCase;
  const switchedOn = needs.filter((name) => Object.keys(target.features?.[name] ?? {}).length > 0);
  return shared ? JSON.stringify([transport, slow, ready, env, flags, bind, backends, switchedOn]) : id;
}
