// Tells by a value's shape alone whether it is plainly no secret, or plainly no word.

import { existsSync } from "node:fs";
import { dirname } from "node:path";

/** A shorter secret may well be an ordinary word, such as one of a format's own keys. */
export const SHORTEST_UNMISTAKABLE = 12;
const SHORTEST_OF_ANY_SHAPE = 6;
const LONGEST_PATH = 4096;

const SEPARATORS = /[\s_.,:/\\@+=~*-]+/;
const WORD = /^(?:[A-Z]?[a-z]+(?:[A-Z][a-z]{2,})*|[A-Z]+)?\d{0,8}$/;
const SWITCH = /^(true|false|yes|no|on|off|none|null|[01]?)$/i;
/** A version, a date, a network address, or an address in a program. */
const NUMBERS = /^(v?\d{1,5}([.:]\d{1,5}){1,4}|\d{4}-\d\d-\d\d|localhost:\d{1,5}|0x[\da-f]{1,16})$/i;
const STARTS_PATH = /^(~|\.{1,2}|[A-Z]:)?[/\\]/;
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;

export function readsAsWords(text: string): boolean {
  return text.split(SEPARATORS).every((part) => part.length < 4 || WORD.test(part));
}

/** Such a text is never in a message by chance. */
export function looksRandom(text: string): boolean {
  const isJumbled = (part: string): boolean =>
    part.length >= SHORTEST_UNMISTAKABLE && !WORD.test(part) && (part.match(/\d+|[A-Z]+[a-z]?/g) ?? []).length >= 3;
  return UUID.test(text) || text.split(SEPARATORS).some(isJumbled);
}

/** What is no secret even where its name says so, as in `USE_TOKEN=true` or `--key-file ./id_rsa`. */
export function isSwitchOrFile(value: string): boolean {
  return SWITCH.test(value) || (/[/.]/.test(value) && exists(value));
}

export function isPlain(value: string): boolean {
  if (value.length < SHORTEST_OF_ANY_SHAPE || NUMBERS.test(value) || isSwitchOrFile(value)) return true;
  const isShortWord = (word: string): boolean =>
    word.length < SHORTEST_UNMISTAKABLE &&
    (/^-?\d+[a-z]{0,2}$/i.test(word) || (!/\d/.test(word) && readsAsWords(word)));
  return value.split(/, ?/).every(isShortWord) || value.split(":").every(isPath);
}

/** Base64 has slashes too, so a path has to read as words, or lie in a folder that is there. */
function isPath(text: string): boolean {
  const folder = dirname(text);
  if (folder.length > 1 && /[^./]/.test(folder) && exists(folder)) return true;
  return exists(text) || (readsAsWords(text) && (STARTS_PATH.test(text) || /^\S+\.[a-z]{1,4}$/.test(text)));
}

function exists(path: string): boolean {
  return path.length < LONGEST_PATH && existsSync(path);
}
