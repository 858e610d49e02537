// Masks the secrets that `find-secrets.ts` has found, however a program has encoded them.

import { SHORTEST_UNMISTAKABLE } from "./plain-values.ts";

export const MASK = "[redacted]";
/** A pattern has a limit on its size, so a longer secret is looked for piece by piece. */
const LONGEST_PIECE = 512;
const SHORTEST_IN_BASE64 = 6;

/** Keys that their makers mark. Each repeat is bounded, so that no text can make a search quadratic. */
export const KNOWN_FORM = new RegExp(
  [
    String.raw`(?<=\bBearer )(?=[\w.~+/=-]{0,200}\d)[\w.~+/=-]{8,4000}`,
    String.raw`(?<=\bAuthorization\\{0,7}["']?: ?\\{0,7}["']?(?:Basic|Bearer|Token) )[\w.~+/=-]{8,4000}`,
    String.raw`\b(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hf_|npm_|AIza)(?=[\w-]{0,200}\d)[\w-]{20,400}`,
    String.raw`\b(?:AKIA|ASIA)[A-Z\d]{16}\b`,
    String.raw`\beyJ[\w-]{8,2000}\.[\w-]{8,4000}\.[\w-]{8,2000}`,
    "(?<=-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)[^-]{20,8000}",
  ].join("|"),
  "g",
);

/** A piece of each of those forms. To look for these first is ten times as fast. */
const SIGN_OF_FORM =
  /Bearer |Authorization|sk-|gh[pousr]_|github_pat_|glpat-|ox[abprs]-|hf_|npm_|AIza|A[KS]IA|eyJ|PRIVATE KEY/;

const JSON_STRING = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?/g;
const SHORT_ESCAPES: Record<string, string> = { "\n": "n", "\r": "r", "\t": "t" };
const ENTITIES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot" };

/** Masks these secrets, and whatever else has the form of a key. */
export function maskText(text: string, secrets: readonly string[], mask = MASK): string {
  return masked(text, patternOf(secrets), mask);
}

/** Masks inside the strings of a JSON text, and leaves the rest as it is written, since parsing would round numbers. */
export function maskJson(json: string, secrets: readonly string[], mask = MASK): string {
  const inValues = patternOf(secrets);
  const holdsKey = (): boolean => SIGN_OF_FORM.test(json) && json.replace(/\\[nrt]/g, " ").search(KNOWN_FORM) >= 0;
  if ((secrets.length === 0 || json.search(inValues) < 0) && !holdsKey()) return json;
  const inKeys = patternOf(secrets.filter(({ length }) => length >= SHORTEST_UNMISTAKABLE));
  return json.replace(JSON_STRING, (_, quoted: string, colon = "") => {
    return JSON.stringify(masked(JSON.parse(quoted), colon ? inKeys : inValues, mask)) + colon;
  });
}

export function maskedCopy<Value>(value: Value, secrets: readonly string[]): Value {
  return JSON.parse(maskJson(JSON.stringify(value), secrets));
}

function masked(text: string, pattern: RegExp, mask: string): string {
  return text.replace(pattern, mask).replace(KNOWN_FORM, mask);
}

const MOST_PATTERNS = 16;
/** A log asks for the same pattern at each line. */
const patterns = new Map<string, RegExp>();

function patternOf(secrets: readonly string[]): RegExp {
  const key = secrets.join("\0");
  const known = patterns.get(key);
  if (known) return known;
  // The longest goes first, or one that is a piece of it would leave the rest in view.
  const forms = [...new Set(secrets.flatMap(piecesOf).flatMap((piece) => [piece, ...inBase64(piece)]))]
    .sort((a, b) => b.length - a.length)
    .map((form) => form.replace(/\\+|[^A-Za-z\d]/gu, spellingsOf));
  const pattern = new RegExp(forms.join("|") || "(?!)", "g");
  if (patterns.size >= MOST_PATTERNS) patterns.clear();
  patterns.set(key, pattern);
  return pattern;
}

function piecesOf(secret: string): string[] {
  const characters = [...secret];
  if (characters.length <= LONGEST_PIECE) return secret === "" ? [] : [secret];
  const half = Math.floor(characters.length / 2);
  return [characters.slice(0, half), characters.slice(half)].flatMap((piece) => piecesOf(piece.join("")));
}

/** What stands before it decides among three spellings. Each lacks the characters that it shares with a neighbour. */
function inBase64(secret: string): string[] {
  // Some clients put Basic credentials into Latin-1.
  const encoded = [Buffer.from(secret), Buffer.from(secret, "latin1")];
  return (secret.length < SHORTEST_IN_BASE64 ? [] : encoded).flatMap((bytes) =>
    (["base64", "base64url"] as const).flatMap((encoding) => [
      bytes.toString(encoding),
      ...[0, 1, 2].map((before) =>
        Buffer.concat([Buffer.alloc(before), bytes])
          .toString(encoding)
          .slice(Math.ceil((before * 4) / 3), Math.floor(((before + bytes.length) * 4) / 3)),
      ),
    ]),
  );
}

/** A sign as it is, and as a URL, HTML or JSON escapes it, also where one of them holds another. */
function spellingsOf(sign: string): string {
  if (sign.startsWith("\\")) return `(?:\\\\|%(?:25)?5[Cc]){${sign.length},${sign.length * 8}}`;
  const hex = (code: number, digits: number): string =>
    code
      .toString(16)
      .padStart(digits, "0")
      .replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
  const units = sign.split("").map((unit) => unit.charCodeAt(0));
  const itself = units.map((code) => `\\u${code.toString(16).padStart(4, "0")}`).join("");
  const spellings = [
    itself,
    [...Buffer.from(sign)].map((byte) => `%(?:25)?${hex(byte, 2)}`).join(""),
    `\\\\{1,8}(?:${SHORT_ESCAPES[sign] ?? itself}|${units.map((code) => `u${hex(code, 4)}`).join("\\\\{1,8}")})`,
    ...(sign === " " ? ["\\+"] : []),
    ...(ENTITIES[sign] ? [`&${ENTITIES[sign]};`] : []),
  ];
  return `(?:${spellings.join("|")})`;
}
