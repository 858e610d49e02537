import type { Case } from "../case.ts";
import type { Target } from "../target.ts";

const MASK = "[redacted]";
const SECRET_NAME =
  /token(?!s)|secret|passw|credential|authorization|cookie|auth[_-]?header|(^|[_-])(auth|pass|pwd|pat)$|(^|[_-]|api|access|private|licen[cs]e)key$/i;
const SHORTEST_SECRET = 4;
/** A shorter secret may well be an ordinary word, such as one of a format's own keys. */
export const SHORTEST_UNMISTAKABLE = 12;

/** Keys that their makers mark. Each repeat is bounded, so that no text can make a search quadratic. */
const KNOWN_FORM = new RegExp(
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
  /Bearer |Authorization|sk-|gh[pousr]_|github_pat_|glpat-|xox|hf_|npm_|AIza|A[KS]IA|eyJ|PRIVATE KEY/;

/** `NAME=value`, `"name": "value"`, `Name: Scheme value` and `--name value`, wherever in a text they stand. */
const NAMED_VALUE =
  /(?<![\w-])(?=(-{0,2}[\w-]{1,80})(?:["']?[ \t]{0,40}[=:][ \t]{0,40}|(?<=-[\w-]{1,80}) )(?:"(?:Bearer |Basic )?([^"\n]+)"|'(?:Bearer |Basic )?([^'\n]+)'|(?:Bearer |Basic |Token )?([^\s"'&#,;]+)))/g;
/** A password, or else a name that is long enough to be a token. */
const PASSWORD_IN_URL = /:\/\/(?:[^/:@\s]{0,200}:([^/@\s]{1,400})|([^/:@\s]{12,400}))@/g;
const HEADER = /^(?:--?[\w-]+=)?([\w-]+): *(.+)$/s;
const SCHEME = /^[A-Za-z]{3,12} +(?=\S)/;
const JSON_STRING = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?/g;

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !name.startsWith("--no-");
}

/** The secrets in a server's variables and command, known by their names or by their form. */
export function findSecrets(env: Record<string, string | null>, command: readonly string[]): string[] {
  const words = [...Object.entries(env).map(([name, value]) => `${name}=${value ?? ""}`), ...command];
  const found = words.flatMap((word, index) => {
    const [, name = "", value] = /^(-{0,2}[\w-]+)(?:=(.*))?$/s.exec(word) ?? [];
    const next = words[index + 1] ?? "-";
    const whole = value ?? (name.startsWith("-") && !next.startsWith("-") ? next : undefined);
    const [, header = "", content = ""] = HEADER.exec(word) ?? [];
    if (isSecretName(header)) return [content.replace(SCHEME, "").trim(), ...cookiesIn(content)];
    const given = isSecretName(name) && whole !== undefined ? [whole.trim().replace(SCHEME, "")] : namedIn(word);
    return [...given, ...formedIn(word)];
  });
  // Masking a value such as `1` would garble every message and hide nothing, and a placeholder is no secret.
  return [...new Set(found)].filter((value) => value.length >= SHORTEST_SECRET && !value.includes("${"));
}

/** The secrets in settings of any shape. There a secret's name may also be a tool's, as in `get_token: deny`. */
export function findSecretsInSettings(settings: unknown): string[] {
  const within = (value: unknown, key = ""): string[] => {
    if (typeof value === "string") {
      const whole = isSecretName(key) ? [value.replace(SCHEME, "")] : [];
      return [...whole, ...namedIn(value), ...formedIn(value)].filter(
        (found) => found.length >= (/\d/.test(found) ? 8 : SHORTEST_UNMISTAKABLE),
      );
    }
    if (typeof value !== "object" || value === null) return [];
    const texts = Object.entries(value).filter((entry): entry is [string, string] => typeof entry[1] === "string");
    const ofCommand = /^(args|command)$/.test(key)
      ? findSecrets(
          {},
          texts.map(([, word]) => word),
        )
      : [];
    const ofVariables = /^(env|environment)$/.test(key) ? findSecrets(Object.fromEntries(texts), []) : [];
    return [...ofCommand, ...ofVariables, ...Object.entries(value).flatMap(([name, child]) => within(child, name))];
  };
  return [...new Set(within(settings))].filter((value) => !/^\$\w+$|\$[{(]|\{env:/.test(value));
}

/** The secrets that a target and its cases give the server, and those in the settings that they give an agent. */
export function findSecretsIn(target: Target, cases: readonly Case[]): string[] {
  const layers = [target, ...Object.values({ ...target.transports, ...target.features }), ...cases];
  return [
    ...layers.flatMap(({ env = {}, flags = [] }) => findSecrets(env, flags)),
    ...findSecretsInSettings(cases.map(({ agent }) => agent)),
  ];
}

function namedIn(text: string): string[] {
  const named = [...text.matchAll(NAMED_VALUE)].filter(([, name = ""]) => isSecretName(name));
  return [
    ...named.map(([, , double, single, bare]) => double ?? single ?? bare ?? "").filter((value) => value[0] !== "-"),
    ...[...text.matchAll(PASSWORD_IN_URL)].map(([, password, name = ""]) => password ?? name),
  ];
}

function cookiesIn(header: string): string[] {
  return [...header.matchAll(/[\w-]=([^;\s]{12,})/g)].map(([, value = ""]) => value);
}

function formedIn(text: string): string[] {
  return text.match(KNOWN_FORM) ?? [];
}

/** `NAME=VALUE`, for a command that is shown. */
export function maskedVariable([name, value]: [string, string]): string {
  return `${name}=${isSecretName(name) && !value.includes("${") ? MASK : value}`;
}

function inUrl(secret: string): string {
  return new URLSearchParams({ secret }).toString().slice("secret=".length);
}

/** Masks these secrets, and whatever else has the form of a key. */
export function maskText(text: string, secrets: readonly string[], mask = MASK): string {
  // The longest goes first, or one that is a piece of it would leave the rest in view.
  const longestFirst = [...new Set([...secrets, ...secrets.map(inUrl)])].sort((a, b) => b.length - a.length);
  return longestFirst.reduce((masked, secret) => masked.replaceAll(secret, mask), text).replace(KNOWN_FORM, mask);
}

/** Masks inside the strings of a JSON text, and leaves the rest as it is written, since parsing would round numbers. */
export function maskJson(json: string, secrets: readonly string[], mask = MASK): string {
  const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);
  // A string may itself hold JSON, in which a secret is escaped once more.
  const forms = [...new Set([...secrets, ...secrets.map(escaped), ...secrets.map(inUrl)])];
  const holdsKey = (): boolean => SIGN_OF_FORM.test(json) && json.replace(/\\[nrt]/g, " ").search(KNOWN_FORM) >= 0;
  if (!forms.some((secret) => json.includes(escaped(secret))) && !holdsKey()) return json;
  const inKeys = forms.filter(({ length }) => length >= SHORTEST_UNMISTAKABLE);
  return json.replace(JSON_STRING, (_, quoted: string, colon = "") => {
    return JSON.stringify(maskText(JSON.parse(quoted), colon ? inKeys : forms, mask)) + colon;
  });
}

export function maskedCopy<Value>(value: Value, secrets: readonly string[]): Value {
  return JSON.parse(maskJson(JSON.stringify(value), secrets));
}
