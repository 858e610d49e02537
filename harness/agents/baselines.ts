import { existsSync } from "node:fs";
import type { BaselineEntry } from "../../cases/format/baseline.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { readBaseline } from "../store/baseline-file.ts";
import type { AgentChoice } from "./install.ts";
import { RUNNERS } from "./runners.ts";

/** The shortcomings of this version. Another build is held to the pinned one's, so that a run shows what changed. */
export function knownShortcomings({ name, version }: AgentChoice): BaselineEntry[] {
  return ["agents", "guards"].flatMap((suite) => {
    const file = [version, RUNNERS[name].npm.version]
      .map((each) => packagePath("cases", "baselines", suite, `${name}-${each}.yaml`))
      .find(existsSync);
    return file ? readBaseline(file).known : [];
  });
}
