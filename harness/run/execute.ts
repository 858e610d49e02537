import type { Manifest, Session } from "../../cases/format/manifest.ts";
import { maskedCopy } from "../../cases/format/secrets.ts";
import { type JudgedSession, judgeSession, type SessionRecord } from "../judge/session.ts";
import type { Isolation } from "../sandbox/isolation.ts";
import type { RunSettings } from "./job.ts";
import { runSessions } from "./pool.ts";
import type { RunFolder } from "./run-folder.ts";

interface Execution {
  settings: RunSettings;
  isolation: Isolation;
  jobs: number;
  signal: AbortSignal;
  /** For a shard: the first session of the whole run, which alone can call that run off. */
  gate?: Session | undefined;
  onJudged?(judged: JudgedSession): void;
}

/** Runs a manifest's sessions into a folder, and judges each from its saved files as soon as its server has ended. */
export async function executeRun(
  manifest: Manifest,
  folder: RunFolder,
  execution: Execution,
): Promise<JudgedSession[]> {
  const judged = new Map<Session, JudgedSession>();
  /** Returns the sessions that were called off. */
  const play = async (sessions: Session[]): Promise<Session[]> => {
    const counted = await runSessions(sessions, {
      ...execution,
      async onFinished(session) {
        if (!manifest.sessions.includes(session)) return;
        // A value with the form of a key is masked in the log, so the case has to expect it masked.
        const results = judgeSession(manifest, maskedCopy(session, []), await folder.readSession(session));
        judged.set(session, results);
        execution.onJudged?.(results);
      },
    });
    // How far the others got before the run was called off is a matter of timing, which must not show in a verdict.
    const calledOff = sessions.slice(counted.length);
    for (const session of calledOff) {
      folder.removeSession(session);
      judged.delete(session);
    }
    return calledOff;
  };

  const calledOff = await play(manifest.sessions);
  const { gate } = execution;
  // A shard's own first session may have failed for a reason of its own, such as a flag that the server lacks.
  if (gate && calledOff.length > 0 && !manifest.sessions.includes(gate)) {
    await play([gate, ...calledOff]).finally(() => folder.removeSession(gate));
  }
  return manifest.sessions.map((each) => judged.get(each) ?? judgeSession(manifest, each, undefined));
}

export async function judgeSavedRun(
  manifest: Manifest,
  folder: RunFolder,
  onRead?: (record: SessionRecord) => void,
): Promise<JudgedSession[]> {
  const results: JudgedSession[] = [];
  for (const session of manifest.sessions) {
    const record = await folder.readSession(session);
    if (record) onRead?.(record);
    results.push(judgeSession(manifest, session, record));
  }
  return results;
}
