import { quote } from "shlex";

export const SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin";
/** Far below what one argument may hold. */
const WORDS_IN_A_STEP = 200;

/**
 * Takes the steps before `--`, with the system's own tools, and then runs the command with the user's PATH.
 * The shell stays, since the first process of a pid namespace has to reap orphans. Its exit ends all the others.
 */
const INTERPRETER = `set -e
_path=$PATH; PATH=${SYSTEM_PATH}:$PATH
while [ "$1" != -- ]; do eval "$1"; shift; done; shift
_setpriv=$(command -v setpriv || echo setpriv); PATH=$_path
"$_setpriv" --ambient-caps=-all --inh-caps=-all "$@"
exit`;

/** Put before a command, to take these shell steps first and to give up the powers that they needed. */
export function afterSteps(steps: string[]): string[] {
  return ["/bin/sh", "-c", INTERPRETER, "sandbox", ...steps, "--"];
}

/** Steps that give all the words to a command. None if there are no words. */
export function stepsFor(words: string[], command: (words: string) => string): string[] {
  const steps: string[] = [];
  for (let start = 0; start < words.length; start += WORDS_IN_A_STEP) {
    steps.push(
      command(
        words
          .slice(start, start + WORDS_IN_A_STEP)
          .map(quote)
          .join(" "),
      ),
    );
  }
  return steps;
}

export type MountRow = [source: string, target: string, type: string, options: string];

/** Starting `mount` costs far more than a mount does, so one start makes all that a table lists. */
export function mountAll(table: string, rows: MountRow[]): { write: string[]; mount: string } {
  const field = (text: string): string =>
    text.replace(/[ \t\n\\]/g, (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`);
  const lines = rows.map((row) => row.map(field).join(" "));
  return {
    write: stepsFor(lines, (words) => `printf '%s\\n' ${words} >>${table}`),
    mount: rows.length > 0 ? `mount -n -i -c -a -T ${table}` : ":",
  };
}
