import type { Session } from "../../cases/format/manifest.ts";
import { CaseRun } from "./case-run.ts";
import { withEnvironment } from "./environment.ts";
import { type ReadyServer, readyServer } from "./ready.ts";
import type { RunSettings, SessionOutcome } from "./settings.ts";

/** A crash or hang in one case should not hide the next, but a server that always hangs must not take all day. */
const MAX_RESTARTS = 3;

/** Runs a session's cases. All that it produces is a log: judging comes later. */
export async function runSession(settings: RunSettings, session: Session): Promise<SessionOutcome> {
  return withEnvironment(settings, session, async (environment) => {
    let current: ReadyServer | undefined;
    let starts = 0;
    for (const testCase of session.cases) {
      if (!current) {
        if (starts > MAX_RESTARTS) break;
        starts += 1;
        const ready = await readyServer(environment);
        if ("kind" in ready) {
          environment.log.append(ready);
          return starts === 1 ? { failedAt: ready.stage } : {};
        }
        current = ready;
      }
      const finished = await new CaseRun(testCase, environment, current).play();
      if (finished && !current.server.exit) continue;
      await current.server.stop();
      current = undefined;
    }
    return {};
  });
}
