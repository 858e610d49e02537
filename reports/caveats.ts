import { counted } from "./plain-text.ts";
import { nothingRan, type Results } from "./results.ts";

/** What makes a verdict weaker than it looks. A page that is read apart from the job's log has to say it. */
export function caveatsOf({ run, cases }: Results): string[] {
  const unsupported = cases.filter(({ skipCause }) => skipCause === "environment").length;
  return [
    run.shard !== undefined && `This is shard ${run.shard} only. The verdict on the run comes from merging them all.`,
    nothingRan({ cases }) && "No case ran.",
    run.isolation === "none" && "No namespaces: the server shared the machine's network.",
    unsupported > 0 && `The environment made the run skip ${counted(unsupported, "case")}.`,
  ].filter((caveat) => caveat !== false);
}
