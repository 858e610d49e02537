import type { Session } from "../../cases/format/manifest.ts";
import { CaseRun } from "./case-run.ts";
import type { RunSettings, SessionOutcome } from "./job.ts";
import { type ReadyServer, readyServer } from "./ready.ts";
import { withStage } from "./stage.ts";

/** A crash or hang in one case should not hide the next, but a server that always hangs must not take all day. */
const MOST_RESTARTS = 3;

/** Runs a session's cases. All that it produces is a log: judging comes later. */
export async function runSession(settings: RunSettings, session: Session): Promise<SessionOutcome> {
  const agent = session.cases[0]?.agent?.name;
  if (agent) return (await import("../agents/agent-session.ts")).runAgentSession(settings, session, agent);
  return withStage(settings, session, async (stage) => {
    let current: ReadyServer | undefined;
    let starts = 0;
    for (const testCase of session.cases) {
      if (!current) {
        if (starts > MOST_RESTARTS) break;
        starts += 1;
        const ready = await readyServer(stage);
        if ("kind" in ready) {
          stage.log.append(ready);
          return starts === 1 ? { failedAt: ready.stage } : {};
        }
        current = ready;
      }
      const finished = await new CaseRun(testCase, stage, current).play();
      if (finished && !current.server.exit) continue;
      await current.server.stop();
      current = undefined;
    }
    return {};
  });
}
