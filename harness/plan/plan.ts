import { groupBy } from "../../cases/format/io/lists.ts";
import type { Manifest, Session, Skip } from "../../cases/format/manifest.ts";
import type { Target } from "../../cases/format/target.ts";
import { probeSessions } from "./probes.ts";
import type { Subject, Variant } from "./select.ts";
import { type Capabilities, skipReasons } from "./skips.ts";

export type Plan = Pick<Manifest, "sessions" | "skipped">;

/** Sets aside the cases that cannot run, each with its reason, and puts the rest into sessions. */
export function planRun(variants: Variant[], subject: Subject, around: Capabilities): Plan {
  const { target } = subject;
  const reasonToSkip = skipReasons(subject, around);
  const skipped: Skip[] = [];
  const runnable = variants.filter((variant) => {
    const found = reasonToSkip(variant);
    if (found) skipped.push({ id: variant.testCase.id, ...found });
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
  return { sessions: [...sessions, ...probeSessions(runnable, subject, sessions.length)], skipped };
}

/** Cases share a server if they allow it and would start it in just the same way. */
function sharingKey({ testCase, transport }: Variant, target: Target): string {
  const { id, shared, slow, ready, env, flags, bind, backends, needs = [] } = testCase;
  const switchedOn = needs.filter((name) => Object.keys(target.features?.[name] ?? {}).length > 0);
  return shared ? JSON.stringify([transport, slow, ready, env, flags, bind, backends, switchedOn]) : id;
}
