// What a server does now, beside what it did when its snapshot was taken.

import { type Difference, differences } from "../../../cases/format/snapshot.ts";
import { behaviourOf } from "../observe/behaviour.ts";
import type { ObservedCase } from "../observe/case.ts";
import { type Check, must, type Sighting, should } from "./check.ts";

const ACCEPT = "If that is meant, accept it with: ghidra-harness init --update";
const HARMS: Record<Difference["part"], string> = {
  tools: "A tool is gone, or takes its arguments otherwise than it did.",
  resources: "A resource is gone, or is of another type.",
  prompts: "A prompt is gone, or takes other arguments.",
  calls: "A tool sends another value than it did, or its result has lost something of the reply.",
  options: "An argument no longer does what it did, or a result has lost rows of the reply.",
  timeouts: "A tool gives up on a slow plugin sooner than it did, or never.",
  listens: "The server listens in another place than it did.",
};

export const SNAPSHOT_CHECKS: Check[] = [
  must("snapshot.kept", { rank: "result", splitBy: "case" })
    .orElse(`The server has lost or changed something that its snapshot holds. ${ACCEPT}`)
    .where((observed) =>
      differencesIn(observed)
        .filter(({ kind }) => kind !== "added")
        .map((each) => ({ ...sightingOf(each), harm: `${HARMS[each.part]} ${ACCEPT}`, signature: each.part })),
    ),
  should("snapshot.current", { rank: "other" })
    .orElse(
      "The server has gained something that its snapshot lacks, so nothing would notice its loss. Add it with: ghidra-harness init",
    )
    .where((observed) => differencesIn(observed).flatMap((each) => (each.kind === "added" ? sightingOf(each) : []))),
];

function differencesIn(observed: ObservedCase): Difference[] {
  const { snapshot, testCase } = observed;
  return snapshot ? differences(snapshot, behaviourOf(observed), (id) => id === testCase.id.replace(/@.*/, "")) : [];
}

function sightingOf({ part, name, before, after }: Difference): Sighting {
  const tool = ["tools", "calls", "options", "timeouts"].includes(part) ? name.replace(/\/.*/, "") : undefined;
  return { tool, expected: `${name} ${before}`, received: `${name} ${after}`, change: { part, name, before, after } };
}
