import type { Case } from "../../cases/format/case.ts";
import { endsServer } from "../../cases/format/case-parts.ts";
import type { Session } from "../../cases/format/manifest.ts";
import { examine } from "../answers/suite.ts";
import type { McpClient } from "../mcp/client.ts";
import { placeFixture } from "./backends/real-ghidra.ts";
import { CaseRun } from "./case-run.ts";
import { ConnectionWatch } from "./connection-watch.ts";
import { type Environment, withEnvironment } from "./environment.ts";
import { type ReadyServer, readyServer, venueOf } from "./ready.ts";
import type { RunSettings, SessionOutcome } from "./settings.ts";

/** A crash or hang in one case should not hide the next, but a server that always hangs must not take all day. */
const MAX_RESTARTS = { inARow: 5, inAll: 15 };

interface Observer {
  /** From now on the session mostly waits. */
  onIdle(): void;
  /** Names what the session turns to. */
  onTask(name: string): void;
}

/** Runs a session's cases. All that it produces is a log: judging comes later. */
export async function runSession(
  settings: RunSettings,
  session: Session,
  { onIdle, onTask }: Observer,
): Promise<SessionOutcome> {
  return withEnvironment(settings, session, async (environment) => {
    let current: ReadyServer | undefined;
    const failures = { inARow: 0, inAll: 0 };
    let watchEnds = 0;
    environment.log.subscribe((event) => event.kind === "case" && onTask(event.id));
    const connection = new ConnectionWatch(session.cases);
    environment.log.subscribe(connection.observe);
    const finishWatch = async ({ server }: ReadyServer): Promise<void> => {
      const seconds = (watchEnds - performance.now()) / 1000;
      if (seconds <= 0) return;
      onIdle();
      onTask("late requests");
      await environment.log.until(() => server.exit !== undefined, seconds);
    };

    for (const [position, testCase] of session.cases.entries()) {
      if (position > 0) await environment.backends.restore?.();
      if (!current) {
        if (failures.inARow > MAX_RESTARTS.inARow || failures.inAll > MAX_RESTARTS.inAll) break;
        onTask("the server to start");
        const ready = await readyServer(environment);
        if ("kind" in ready) {
          environment.log.append(ready);
          return position === 0 ? { failedAt: ready.stage } : {};
        }
        current = ready;
      }
      if (testCase.examines) return examineAnswers(environment, current, testCase);
      if (testCase.slow) onIdle();
      if (endsServer(testCase)) await finishWatch(current);
      const finished = await new CaseRun(testCase, environment, current).play();
      const isAlive = finished && !current.server.exit;
      if (isAlive) watchEnds = Math.max(watchEnds, performance.now() + (testCase.watch ?? 0) * 1000);
      failures.inARow = isAlive ? 0 : failures.inARow + 1;
      failures.inAll += Number(!isAlive);
      if (isAlive && !connection.isCutOff) continue;
      // The earlier cases' late requests would end with the server.
      await finishWatch(current);
      await current.server.stop();
      current = undefined;
    }
    if (current) await finishWatch(current);
    // Where its files outlast it, a server gets the time to finish them.
    if (session.brief && settings.isolated && !settings.writable?.length) await current?.server.crash();
    return {};
  });
}

async function examineAnswers(
  environment: Environment,
  first: ReadyServer,
  { id, examines = {} }: Case,
): Promise<SessionOutcome> {
  let { server } = first;
  const restart = async (afresh: boolean): Promise<McpClient | undefined> => {
    // A Ghidra that is killed leaves its project locked.
    await server.stop(environment.settings.stepSeconds);
    if (afresh) {
      environment.home.empty();
      placeFixture(environment.home);
    }
    const ready = await readyServer(environment);
    if ("kind" in ready) return undefined;
    ({ server } = ready);
    return ready.client;
  };
  await examine(venueOf(environment, first.client, { restart, expectEnd: () => server.expectEnd() }), id, examines);
  return {};
}
