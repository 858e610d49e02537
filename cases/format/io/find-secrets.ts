// Finds secrets. What a user hands in is one unless it is plainly none. Elsewhere a name or a form has to say so.

import { unescape as percentDecoded } from "node:querystring";
import { isRecord } from "./json.ts";
import { isPlain, isSwitchOrFile, looksRandom, SHORTEST_UNMISTAKABLE } from "./plain-values.ts";
import { KNOWN_FORM } from "./secrets.ts";

export interface Secret {
  value: string;
  /** Where it begins in the word or text that holds it. */
  at: number;
  /** Its name or form says that it is one, and not only its origin. */
  isMarked: boolean;
  /** With what stands before it, as in `admin:1234`. That can be masked where the value alone cannot. */
  phrase?: string;
}

const SECRET_NAME = new RegExp(
  [
    "token(?!s|i[sz]er|[_-]?(limit|count|budget))|(auth|api|access|bearer)[_-]?tokens",
    "secret|passw|pass[_-]?(phrase|code)|credential|authorization|cookie|auth[_-]?header",
    "(^|[_-])(auth|pass|pwd?|pat|creds|bearer)$|^sshpass$",
    "(^|[_-]|api|app|access|private|licen[cs]e|master|ssh|auth|signing|encryption|session|client)key$|api[_-]?keys$",
  ].join("|"),
  "i",
);
/** Such a name is as often that of an entry in a table, or of a place in a listing. */
const AMBIGUOUS_NAME =
  /^(?!.*(api|app|access|private|licen[cs]e|master|auth|secret)).*key$|(page|next|progress).?token/i;
/** Under the bare name `key`, this is more often a key that a person chose than the name of an entry. */
const LETTERS_AND_DIGITS = /^(?=.*\d)(?=.*[a-z])[a-z\d]{8,}$/i;
/** The short flags that take a password, by program. */
const PASSWORD_FLAGS: [RegExp, string][] = [
  [/^(sshpass|mysql\w*|mariadb[\w-]*|mongo\w*|7z[ar]?|(un)?rar|login)$/, "-p"],
  [/^(redis|valkey)-cli$/, "-a"],
  [/^((un)?zip|sqlcmd|ipmitool|mosquitto_\w+)$/, "-P"],
  [/^ldap\w+$/, "-w"],
];
/** These take `USER:PASSWORD`. curl's short flags can be run together. */
const LOGIN_FLAG = /^(-[sSfkLv]*[uUa]|--(proxy-)?user)$/;
const SHORTEST_MASKABLE = 4;
const SHORTEST_WITH_DIGITS = 8;
/** A program's flags are looked for this far behind its name. */
const MOST_WORDS_BETWEEN = 12;

/** `NAME=value`, `"name": "value"` and `Name: Scheme value`, wherever in a text they stand. */
const NAMED_VALUE =
  /(?<![\w-])(?=([\w-]{1,80})\\?["']?[ \t]{0,40}[=:][ \t]{0,40}(?:\\?"(?:Bearer |Basic )?([^"\n]*[^"\n\\])\\?"|'(?:Bearer |Basic )?([^'\n]+)'|(?:Bearer |Basic |Token )?([^\s"'&#,;]{1,4000})))/dg;
const URL_IN_TEXT = /(?:(?<=[a-z]):\/\/|\$\{[\w.-]{0,40}url\})\S{1,4000}/gi;
const WHOLE_URL = /^([a-z][\w+.:-]*:\/\/|\$\{[\w.-]*url\})\S*$/i;
/** People write a password's `/` and `@` as they are, so it goes on to the last `@`. A port is no password. */
const USER_INFO = /^:\/\/(?!(?:localhost|[^/:@]*\.[^/:@]*):\d+[/?])(?:([^/:]*):([^?]*|.*)|([^/:?]+))@/d;
const BETWEEN_PLACEHOLDERS = /\$\{[\w.:-]{1,200}\}|((?:(?!\$\{[\w.:-]{1,200}\})[\s\S])+)/dg;
const SHELL_WORD = /\\"([^"\n]*)\\"|"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s"']{0,4000}[^\s"',;*[\]\\])/dg;
/** An agent's rule, such as `Bash(curl:*)`, and the command in it. */
const SHELL_RULE = /^(?:--[\w-]+=)?\w+\((?!\w+\()(.*?)(?::\*| ?\*)?\)$/ds;
const HEADER = /^(?:--?[\w-]+=)?([\w-]+): *(?:[A-Za-z]{3,12} +(?=\S))?(.+)$/ds;
const SCHEME = /^\s*(?:(?:Bearer|Basic|Token|ApiKey) +(?=\S))?/i;
/** What an agent or a shell fills in. */
const STANDS_FOR_VALUE = /^\$\w+$|\$[{(]|\{env:|^\*$/;

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !name.startsWith("--no-");
}

/** By origin: the value of a variable that the user hands in. */
export function secretsInVariable(name: string, value: string): Secret[] {
  if (WHOLE_URL.test(value)) return inUrls(value);
  const isMarked = isSecretName(name) && !value.includes("${");
  return [...value.matchAll(BETWEEN_PLACEHOLDERS)].flatMap((match) =>
    captured(match, 1).flatMap(([text, at]) => {
      const { length } = SCHEME.exec(text)?.[0] ?? "";
      const own = text.slice(length).trim();
      if (isMarked ? isSwitchOrFile(own) : isPlain(own)) return moved(inText(text), at);
      return [{ value: own, at: at + length, isMarked }, ...moved(inText(text), at)];
    }),
  );
}

export function secretsInVariables(env: Record<string, unknown>): Secret[] {
  return Object.entries(env).flatMap(([name, value]) =>
    typeof value === "string" ? secretsInVariable(name, value) : [],
  );
}

/** By name and form: the secrets in each word of a command. */
export function secretsInCommand(words: readonly string[]): Secret[][] {
  return words.map((word, index) => {
    const programs = words
      .slice(Math.max(0, index - MOST_WORDS_BETWEEN), index)
      .map((each) => each.replace(/^.*[/(]/s, ""));
    const before = words[index - 1] ?? "";
    const flag = /^(-[\w-]+=?|[\w-]+=)$/.test(before) ? before : "";
    const [own = ""] = /^(?:-{0,2}[\w-]+=|-[A-Za-z](?=.))/.exec(word) ?? [];
    const isLoginInPieces = LOGIN_FLAG.test(words[index - 2] ?? "") && before.endsWith(":");
    return [
      ...(isLoginInPieces ? [{ value: word, at: 0, isMarked: true }] : []),
      ...(word.startsWith("-") && !looksRandom(word) ? [] : afterFlag(flag, word, programs)),
      ...moved(afterFlag(own, word.slice(own.length), programs), own.length),
      ...inWord(word),
    ].filter(({ value }) => value !== "" && !value.includes("${"));
  });
}

/** The secrets in settings of any shape. Variables and headers go by origin, and the rest by name and form. */
export function secretsInSettings(settings: unknown): Secret[] {
  const within = (value: unknown, key = ""): Secret[] => {
    if (typeof value === "string") {
      // A secret's name may also be a tool's, as in `get_token: deny`.
      const whole = isSecretName(key) ? secretsInVariable(key, value).filter(isLongEnough) : [];
      return [...whole, ...inWord(value)];
    }
    if (Array.isArray(value)) {
      const isCommand = /^(args|command|flags)$/.test(key);
      return [
        ...(isCommand ? secretsInCommand(value.map(String)).flat() : []),
        ...value.flatMap((item) => within(item)),
      ];
    }
    if (!isRecord(value)) return [];
    const command = typeof value.command === "string" && [value.command, value.args ?? []].flat().map(String);
    return [
      ...(command ? secretsInCommand(command).flat() : []),
      ...(/^(env|environment|set|(http_|request)?headers)$/i.test(key) ? secretsInVariables(value) : []),
      // Some agents write a rule as a key.
      ...Object.entries(value).flatMap(([name, child]) => [...inText(name), ...within(child, name)]),
    ];
  };
  return within(settings).filter(({ value }) => !STANDS_FOR_VALUE.test(value));
}

/** By name and form alone, for a caller that must not take an ordinary variable for a secret. */
export function findSecrets(env: Record<string, string | null>, command: readonly string[]): string[] {
  const marked = secretsInVariables(env).filter(({ isMarked }) => isMarked);
  return textsToMask([...marked, ...secretsInCommand(command).flat()]);
}

/** The keys that a server itself puts among a request's parameters, by parameter. */
export function keysAmong(parameters: object): [name: string, key: string][] {
  // Every request passes through here, and `flatMap` is slow.
  const keys: [string, string][] = [];
  for (const [name, value] of Object.entries(parameters)) {
    if (isRecord(value)) for (const [, key] of keysAmong(value)) keys.push([name, key]);
    if (typeof value !== "string" || !isSecretName(name) || isSwitchOrFile(value)) continue;
    const isChosen = /^key$/i.test(name) && LETTERS_AND_DIGITS.test(value) && !isPlain(value);
    if (!AMBIGUOUS_NAME.test(name) || looksRandom(value) || isChosen) keys.push([name, value]);
  }
  return keys;
}

/** Whether a value that the server adds by itself is a key, by its name or its form. */
export function holdsKey(name: string, value: unknown): boolean {
  const words = (JSON.stringify(value) ?? "").split(/["\s]/);
  const isKey = (word: string): boolean => looksRandom(word) && !/mark\d+q/.test(word);
  return words.some(isKey) || keysAmong({ [name]: value }).length > 0;
}

/**
 * What has to be masked to hide these secrets. A value that is very short, or `isCommon`, would garble every message
 * and hide nothing, so it is masked only with what stands before it.
 */
export function textsToMask(
  secrets: Secret[],
  isCommon: (text: string, of: Secret) => boolean = () => false,
): string[] {
  const texts = secrets.flatMap((secret) => {
    const { value, isMarked, phrase } = secret;
    const canGo = (text: string): boolean => text.length >= SHORTEST_MASKABLE && !isCommon(text, secret);
    if (!canGo(value)) return isMarked && phrase && canGo(phrase) ? [phrase] : [];
    // A program may take a list or a file's lines apart, and print one of them.
    const parts = value.split(/[\s,;:*"'{}[\]]+/).filter((part) => (isMarked ? !isPlain(part) : looksRandom(part)));
    return [value, ...[percentDecoded(value), ...parts].filter(canGo)];
  });
  return [...new Set(texts)];
}

function afterFlag(flag: string, value: string, programs: string[]): Secret[] {
  const name = flag.replace(/=$/, "");
  if (name === "") return [];
  const phrase = `${flag}${flag === name ? " " : ""}${value}`;
  if (PASSWORD_FLAGS.some(([program, own]) => own === name && programs.some((each) => program.test(each))))
    return /^\d{2,5}$/.test(value) && name === "-p" && !programs.at(-1)?.includes("sshpass")
      ? []
      : [{ value, at: 0, isMarked: true, phrase }];
  if (LOGIN_FLAG.test(name)) {
    const [, password = ""] = /^(?!\d+:\d+$)[^:%]*[:%](?!\/\/)(.+)$/s.exec(value) ?? [];
    return [{ value: password, at: value.length - password.length, isMarked: true, phrase: value }];
  }
  // A flag of one letter says nothing by its name.
  const isVariable = /^[A-Z_][A-Z\d_]*=$/.test(flag);
  if (!isVariable && (name.length < 3 || !isSecretName(name))) return [];
  return secretsInVariable(name, value).map((secret) => (secret.value === value ? { ...secret, phrase } : secret));
}

function inWord(word: string): Secret[] {
  const header = HEADER.exec(word);
  const content = header && isSecretName(header[1] ?? "") ? captured(header, 2) : [];
  const [, bare = ""] = /^(?:-{0,2}[\w-]{1,80}=(?!=*$))?([\w+/=-]{16,})$/.exec(word) ?? [];
  const isKey = looksRandom(bare) && !isPlain(bare) && !word.startsWith("mcp__");
  return [
    ...content.flatMap(([value, at]) => [{ value, at, isMarked: true }, ...moved(cookiesIn(value), at)]),
    ...(isKey ? [{ value: bare, at: word.length - bare.length, isMarked: true }] : []),
    ...inText(word),
  ];
}

function inText(text: string): Secret[] {
  const rule = SHELL_RULE.exec(text);
  if (rule) return captured(rule, 1).flatMap(([command, at]) => moved(inWord(command), at));
  const named = [...text.matchAll(NAMED_VALUE)]
    .filter(([, name = ""]) => isSecretName(name))
    .flatMap((match) => captured(match, 2, 3, 4))
    .map(([value, at]) => ({ value, at, isMarked: true }))
    .filter((secret) => isLongEnough(secret) && !isSwitchOrFile(secret.value) && !WHOLE_URL.test(secret.value));
  const formed = [...text.matchAll(KNOWN_FORM)].map(({ 0: value, index: at }) => ({ value, at, isMarked: true }));
  if (!/[\s"']/.test(text) || WHOLE_URL.test(text.replace(/^[\w-]+=/, "")))
    return [...named, ...formed, ...inUrls(text)];
  const words = [...text.matchAll(SHELL_WORD)].flatMap((match) => captured(match, 1, 2, 3, 4));
  const inWords = secretsInCommand(words.map(([word]) => word));
  return [...named, ...formed, ...words.flatMap(([, at], index) => moved(inWords[index] ?? [], at))];
}

/** A URL's credentials and query go by origin. Its path can hold a key too, as a webhook's does. */
function inUrls(text: string): Secret[] {
  return [...text.matchAll(URL_IN_TEXT)].flatMap(({ 0: url, index }) => {
    const login = USER_INFO.exec(url);
    const { length: rest } = login?.[0] ?? "";
    const phrase = url.slice("://".length, rest - 1);
    const found = [
      ...(login ? captured(login, 2) : []).map(([value, at]) => ({ value, at, isMarked: true, phrase })),
      ...(login ? captured(login, 1, 3) : []).flatMap(([user, at]) => moved(secretsInVariable("", user), at)),
      ...[...url.slice(rest).matchAll(/[?&#](?:([^=&#]*)=)?([^&#]+)/dg)].flatMap((match) =>
        captured(match, 2).flatMap(([value, at]) =>
          moved(secretsInVariable(match[1] ?? "", value), rest + at).map((secret) => ({
            ...secret,
            ...(secret.value === value && { phrase: match[0].slice(1) }),
          })),
        ),
      ),
      ...[...url.matchAll(/(?<=[^/]\/)[\w-]{16,}(?=[/?#]|$)/g)].flatMap(({ 0: value, index: at }) =>
        looksRandom(value) && !/\/(archive|commit|blob|raw)\//.test(url) ? { value, at, isMarked: true } : [],
      ),
    ];
    return moved(found, index).filter(({ value }) => value !== "" && !value.includes("${"));
  });
}

function cookiesIn(header: string): Secret[] {
  return [...header.matchAll(/(?<=[\w-]=)[^;\s]{12,}/g)].map(({ 0: value, index: at }) => ({
    value,
    at,
    isMarked: true,
  }));
}

/** In free text a short word after a secret's name is more often prose or code. */
function isLongEnough({ value }: Secret): boolean {
  return value.length >= (/\d/.test(value) ? SHORTEST_WITH_DIGITS : SHORTEST_UNMISTAKABLE);
}

/** Those of these groups that took part in the match, each with its place. */
function captured(match: RegExpMatchArray, ...groups: number[]): [text: string, at: number][] {
  return groups.flatMap((group): [string, number][] => {
    const [text, place] = [match[group], match.indices?.[group]];
    return text && place ? [[text, place[0]]] : [];
  });
}

function moved(secrets: Secret[], by: number): Secret[] {
  return secrets.map((secret) => ({ ...secret, at: secret.at + by }));
}
