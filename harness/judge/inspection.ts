import { eventsOf, type Logged } from "../../cases/format/log.ts";
import type { Inspected } from "../../cases/format/vocabulary.ts";
import type { CheckId } from "./checks.ts";
import type { Observation } from "./finding.ts";

const RULES: Record<Inspected, { check: CheckId; expected: string }> = {
  binary: { check: "binary.unchanged", expected: "the file as it was" },
  processes: { check: "cleanup.processes", expected: "no process left" },
  "temporary-files": { check: "cleanup.files", expected: "no temporary file left" },
};

export function* judgeInspection(subject: Inspected, stepEvents: readonly Logged[]): Generator<Observation> {
  const [inspection] = eventsOf(stepEvents, "inspection");
  if (inspection?.found.length === 0) return;
  yield { ...RULES[subject], received: inspection?.found.join(", ") ?? "no inspection", events: [inspection] };
}
