import { tmpdir } from "node:os";
import { InputError } from "../../cases/format/io/input-error.ts";
import { Interrupted } from "../sandbox/interrupt.ts";

const REFUSALS: Record<string, string> = {
  EACCES: "permission denied. Check the owner and mode of it and of its folder.",
  EROFS: "is on a read-only file system. Choose another place.",
};

/** What to tell the user of an error that ended a command, and the status to exit with. */
export function explainFailure(error: unknown): { message: string; status: number } {
  const { message, code = "", path, dest: file = path } = error as NodeJS.ErrnoException & { dest?: string };
  if (error instanceof Interrupted) return { message, status: error.exitStatus };
  if (error instanceof InputError) return { message, status: 2 };
  if (file && REFUSALS[code]) return { message: `${file}: ${REFUSALS[code]}`, status: 2 };

  // Anything else left the run with no verdict. That is never a pass, and not the server's fault.
  // Only the text of a worker's error gets here, so the code is looked for there.
  if (!/\b(ENOSPC|EDQUOT)\b/.test(message)) return { message, status: 3 };
  const where = file
    ? `${file}: cannot be written, as the disk is full.`
    : `the disk of --out or of TMPDIR (${tmpdir()}) is full.`;
  return { message: `${where} Free some space, and run the command again.`, status: 3 };
}
