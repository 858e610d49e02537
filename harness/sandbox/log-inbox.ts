// A run's `logs` folder may hold the user's files and sockets too, so it is never shared. The sandbox gets a new, empty
// folder inside it, from which only the files of known sessions are moved up.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, renameSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { storedFieldsFolder } from "../../cases/format/log.ts";
import { type Session, sessionFiles } from "../../cases/format/manifest.ts";
import { cleanUpOnExit } from "./cleanup.ts";

export interface LogInbox {
  path: string;
  /** Returns the function that moves the session's files to the run's folder. Closing does so at the latest. */
  expect(session: Pick<Session, "name">): () => void;
  close(): void;
}

export function openLogInbox(outFolder: string): LogInbox {
  const logs = realpathSync(join(outFolder, "logs"));
  const path = mkdtempSync(join(logs, ".incoming-"));
  const expected = new Set<() => void>();
  return {
    path,
    expect(session) {
      const collect = (): void => {
        if (expected.delete(collect)) moveSession(session, path, logs);
      };
      expected.add(collect);
      return collect;
    },
    close: cleanUpOnExit(() => {
      for (const collect of expected) collect();
      rmSync(path, { recursive: true, force: true });
    }),
  };
}

function moveSession(session: Pick<Session, "name">, from: string, to: string): void {
  const files = sessionFiles(session);
  const stored = basename(storedFieldsFolder(files.log));
  const fields = existsSync(join(from, stored)) ? readdirSync(join(from, stored)) : [];
  if (fields.length > 0) mkdirSync(join(to, stored), { recursive: true });
  const names = [...fields.map((name) => join(stored, name)), ...Object.values(files).map((file) => basename(file))];
  for (const name of names) if (existsSync(join(from, name))) renameSync(join(from, name), join(to, name));
}
