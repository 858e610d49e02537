import { maskedCopy } from "../../cases/format/io/secrets.ts";
import type { Manifest, Session } from "../../cases/format/manifest.ts";
import type { Provenance } from "../../cases/format/provenance.ts";
import { withRoutes } from "../../cases/format/tool-map.ts";
import { rulesOf } from "../../fake-ghidra/backends.ts";
import type { Results } from "../../reports/results-schema.ts";
import { judgeRun } from "../judge/run.ts";
import { type JudgedSession, judgeSession, type SessionRecord } from "../judge/session.ts";
import { lockFolder } from "../store/out-folder.ts";
import { RunFolder } from "../store/run-folder.ts";
import { sealRun } from "../store/seal.ts";
import { Places } from "./places.ts";
import { type PoolOptions, runSessions } from "./pool.ts";
import type { PreparedRun } from "./prepare.ts";

interface Execution extends Omit<PoolOptions, "onFinished"> {
  /** For a shard: the first session of the whole run, which alone can call that run off. */
  gate?: Session | undefined;
  onJudged?(judged: JudgedSession, session: Session): void;
}

/** Runs sessions, which may be new to the manifest, and judges them. */
export type Play = (
  sessions: Session[],
  how?: Pick<Execution, "gate" | "onJudged" | "onWait" | "crew"> & {
    /** If this says no, the sessions that were new leave no trace in the run. */
    keeps?(judged: JudgedSession[]): boolean;
  },
) => Promise<JudgedSession[]>;

export interface Recording extends Pick<Manifest, "shard">, Pick<PoolOptions, "signal" | "goesFirst"> {
  folder: string;
  places?: Places | undefined;
  /** Nobody will look at the folder, so it needs no seal and no reports. */
  isThrownAway?: boolean;
}

/** The life of every run: it locks and clears its folder, lets `conduct` play sessions, and seals and judges them. */
export async function recordRun(
  prepared: PreparedRun,
  { folder: path, places: wanted = new Places(), goesFirst, isThrownAway, signal, shard }: Recording,
  conduct: (play: Play, folder: RunFolder) => Promise<Provenance | undefined>,
): Promise<Results> {
  const { manifest, settings, isolation, secrets, hidden } = prepared;
  // An attached server has one plugin port, and sessions on a live plugin would see each other's writes.
  const sharesPort = "url" in settings.server || (settings.target.listenOn && isolation.kind === "none");
  const places = sharesPort || manifest.live ? new Places(1) : wanted;
  // Digests are added after masking, since a short secret can be a piece of one.
  const masked = (): Manifest => ({ ...maskedCopy(manifest, secrets), shard });
  const folder = new RunFolder(path);
  const judged: JudgedSession[] = [];
  const play: Play = async (sessions, how) => {
    const added = sessions.filter((session) => !manifest.sessions.includes(session));
    if (added.length > 0) {
      manifest.sessions.push(...added);
      hidden.addSetups(added.flatMap(({ cases }) => cases));
      folder.saveUnfinished(masked(), []);
    }
    const execution = { settings, isolation, places, goesFirst, signal, ...how };
    const results = await executeRun({ ...manifest, sessions }, folder, execution);
    if (how?.keeps?.(results) === false) {
      for (const session of manifest.sessions.splice(-added.length, added.length)) folder.removeSession(session);
    } else judged.push(...results);
    return results;
  };

  const unlock = await lockFolder(path);
  try {
    folder.begin(masked(), []);
    const provenance = await conduct(play, folder);
    // The results quote the manifest, and a baseline has to be masked as the findings are.
    const saved = masked();
    if (!isThrownAway) await sealRun({ ...saved, provenance }, folder);
    const results = judgeRun(saved, judged, rulesOf(manifest.target));
    if (!isThrownAway) await folder.saveResults(results);
    return results;
  } finally {
    unlock();
  }
}

/** Runs a manifest's sessions into a folder, and judges each from its saved files as soon as its server has ended. */
async function executeRun(manifest: Manifest, folder: RunFolder, execution: Execution): Promise<JudgedSession[]> {
  const judged = new Map<Session, JudgedSession>();
  /** Returns the sessions that were called off. */
  const play = async (sessions: Session[]): Promise<Session[]> => {
    const counted = await runSessions(sessions, {
      ...execution,
      async onFinished(session) {
        if (!manifest.sessions.includes(session)) return;
        // A secret is masked in the log, so the case has to expect it masked. Findings also quote the case and the target.
        const { secrets } = execution.settings;
        const results = judgeSession(
          { ...manifest, target: maskedCopy(manifest.target, secrets) },
          maskedCopy(session, secrets),
          await folder.readSession(session),
          rulesOf(manifest.target),
        );
        judged.set(session, results);
        execution.onJudged?.(results, session);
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
  return manifest.sessions.map(
    (each) =>
      judged.get(each) ??
      judgeSession(manifest, maskedCopy(each, execution.settings.secrets), undefined, rulesOf(manifest.target)),
  );
}

export async function judgeSavedRun(
  manifest: Manifest,
  folder: RunFolder,
  onRead?: (record: SessionRecord) => void,
): Promise<Results> {
  const { target, contract } = manifest;
  const judged: JudgedSession[] = [];
  for (const session of manifest.sessions) {
    const record = await folder.readSession(session);
    if (record) onRead?.(record);
    // The steps of a run that an earlier release planned do not name their routes.
    const cases = session.cases.map((testCase) => withRoutes(testCase, target, contract.routes));
    judged.push(judgeSession(manifest, { ...session, cases }, record, rulesOf(target)));
  }
  return judgeRun(manifest, judged, rulesOf(target));
}
