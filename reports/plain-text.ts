import { join } from "shlex";

// Controls, lone surrogates, line separators, direction controls, and the two characters that XML forbids besides.
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029\ufffe\uffff]/gu;
// A CI runner obeys `::command::` after any indent, and `##[command]` anywhere in a line.
const STARTS_CI_COMMAND = /:(?=:)(?<=^\s*:)|#(?=#(?:vso)?\[)/g;

/** Text from a server or a user as one inert line: it cannot move the cursor, break XML or command a CI runner. */
export function plain(text: string): string {
  return printable(text).replace(STARTS_CI_COMMAND, spelledOut);
}

/** One line in which no character is invisible or reorders its neighbours. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, spelledOut);
}

function spelledOut(character: string): string {
  return character === "\n" ? "\\n" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

export function shortened(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most - 1).replace(/\p{Cs}$/u, "")}…`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

export function shellWords(words: readonly string[]): string {
  return join([...words]);
}

/** The first few names, and how many more there are. */
export function someOf(names: readonly string[], shown = 6): string {
  const more = names.length - shown;
  return names.slice(0, shown).join(", ") + (more > 0 ? ` and ${more} more` : "");
}
