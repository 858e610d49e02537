const FRAME = /^\s+(at |File "|\.\.\. \d+ (more|lines)|[~^]+$)|^Node\.js v\d|^\s*[{}\]]*$/;
const TROUBLE = /error|exception|fatal|panic|fail|cannot|denied|not found|no such|invalid|unknown|unrecognized|usage:/i;
const LAST_LINES = 4;
const EARLIER_TROUBLE = 3;
const LINE_CHARS = 600;

/**
 * The lines of a program's output that say why it ended. Python gives the cause last, and Node and Java give it before
 * a long stack, so the frames are left out and earlier lines that tell of trouble are kept.
 */
export function lastWords(output: string): string[] {
  const lines = output.split(/\r?\n/).filter((line) => !FRAME.test(line));
  const earlier = [...new Set(lines.slice(0, -LAST_LINES).filter((line) => TROUBLE.test(line)))];
  // Of a run of errors, the first is the cause and the others follow from it.
  const kept = earlier.length > EARLIER_TROUBLE ? [earlier[0] ?? "", ...earlier.slice(1 - EARLIER_TROUBLE)] : earlier;
  return [...kept, ...lines.slice(-LAST_LINES)].map(withoutMiddle);
}

/** Only what tells of trouble, for a program that is still running and prints much else. */
export function complaints(output: string): string[] {
  return lastWords(output)
    .filter((line) => TROUBLE.test(line) && !/warn/i.test(line))
    .slice(-EARLIER_TROUBLE);
}

function withoutMiddle(line: string): string {
  return line.length <= LINE_CHARS ? line : `${line.slice(0, LINE_CHARS / 2)} … ${line.slice(-LINE_CHARS / 2)}`;
}
