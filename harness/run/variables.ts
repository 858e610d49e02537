// `${env:NAME}` stands for a variable of the user's, so that a config or a command that is shown need hold no secret.

import { type Secret, secretsInCommand, secretsInVariable } from "../../cases/format/io/find-secrets.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { looksRandom } from "../../cases/format/io/plain-values.ts";
import type { Options } from "./config-file.ts";
import type { IsPublic } from "./public-words.ts";

const REFERENCE = /\$\{env:([A-Za-z_]\w*)\}/g;
/** A shorter value may be in a variable, or in another word, by chance. */
const SHORTEST_TO_TRACE = 8;

type Server = Pick<Options, "command" | "env" | "url" | "plugin">;

export function referenceTo(name: string): string {
  return `\${env:${name}}`;
}

/** Fills each `${env:NAME}` in the server's command, variables and URL. */
export function withVariablesFilled<Given extends Server>(options: Given): Given {
  return rewritten(options, (text) =>
    text.replace(REFERENCE, (reference, name: string) => {
      const value = process.env[name];
      if (!value) throw new InputError(`${reference}: the variable ${name} is not set. Set it, and run again.`);
      return value;
    }),
  );
}

/** The secrets that these options hand in, also through the variables that they refer to. */
export function secretsInOptions(written: Server): Secret[] {
  const names = [...JSON.stringify(textsOf(written)).matchAll(REFERENCE)].map(([, name = ""]) => name);
  return [
    ...names.flatMap((name) => secretsInVariable(name, process.env[name] ?? "")),
    ...textsOf(withVariablesFilled(written)).flatMap(({ secrets }) => secrets),
  ];
}

/** The reverse of filling: each secret gives way to a variable's name. `unset` are those that the user has yet to set. */
export function withSecretsNamed<Given extends Server>(
  options: Given,
  isPublic: IsPublic,
  prefix = "SERVER",
): { options: Given; unset: string[] } {
  const texts = textsOf(options).map(({ secrets, ...rest }) => ({
    ...rest,
    secrets: secrets.filter((secret) => secret.isMarked || !isPublic(secret.value, secret)),
  }));
  const taken = [...JSON.stringify(texts).matchAll(REFERENCE)].map(([, name]) => name);
  const names = new Map<string, string>();
  const nameOf = (value: string, own?: string): string => {
    const holder = Object.keys(process.env).find((name) => /^[A-Za-z]\w*$/.test(name) && process.env[name] === value);
    const isFree = (name: string): boolean =>
      process.env[name] === undefined && ![...taken, ...names.values()].includes(name);
    const numbered = Array.from({ length: taken.length + names.size + 9 }, (_, at) => `${prefix}_TOKEN_${at + 2}`);
    const name =
      names.get(value) ??
      (own !== undefined && process.env[own] === value ? own : undefined) ??
      (value.length >= SHORTEST_TO_TRACE ? holder : undefined) ??
      [...(own && /^[A-Za-z_]\w*$/.test(own) ? [own] : []), `${prefix}_TOKEN`, ...numbered].find(isFree) ??
      `${prefix}_TOKEN`;
    names.set(value, name);
    return referenceTo(name);
  };
  const traced = texts
    .flatMap(({ secrets }) => secrets.map(({ value }) => value))
    .filter((value) => looksRandom(value));

  const edits = texts.map(({ text, secrets, variable }) => {
    if (variable !== undefined && secrets.length > 0 && !text.includes("${")) return nameOf(text, variable);
    const elsewhere = traced.map((value) => ({ value, at: text.indexOf(value) })).filter(({ at }) => at >= 0);
    return withPlacesReplaced(text, [...secrets, ...elsewhere], (value) => nameOf(value));
  });
  return {
    options: rewritten(options, () => edits.shift() ?? ""),
    unset: [...names.values()].filter((name) => process.env[name] === undefined),
  };
}

/** Places that overlap are replaced as one. */
export function withPlacesReplaced(
  text: string,
  places: Pick<Secret, "value" | "at">[],
  replace: (value: string) => string,
): string {
  const spans: [start: number, end: number][] = [];
  for (const { value, at } of places.toSorted((a, b) => a.at - b.at)) {
    const last = spans.at(-1);
    if (last && at < last[1]) last[1] = Math.max(last[1], at + value.length);
    else spans.push([at, at + value.length]);
  }
  const pieces = spans.map(
    ([start, end], index) => text.slice(spans[index - 1]?.[1] ?? 0, start) + replace(text.slice(start, end)),
  );
  return pieces.join("") + text.slice(spans.at(-1)?.[1] ?? 0);
}

/** In the order in which `rewritten` visits them. Variables come first, so that a secret is named after its own. */
function textsOf({
  env = {},
  command = [],
  url = [],
  plugin,
}: Server): { text: string; secrets: Secret[]; variable?: string }[] {
  const words = [command, [url].flat(), plugin === undefined ? [] : [plugin]].flatMap((list) =>
    secretsInCommand(list).map((secrets, index) => ({ text: list[index] ?? "", secrets })),
  );
  return [
    ...Object.entries(env).map(([variable, text]) => ({ text, variable, secrets: secretsInVariable(variable, text) })),
    ...words,
  ];
}

function rewritten<Given extends Server>(options: Given, edit: (text: string) => string): Given {
  const { env, command, url, plugin } = options;
  return {
    ...options,
    ...(env && { env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, edit(value)])) }),
    ...(command && { command: command.map((word) => edit(word)) }),
    ...(url !== undefined && { url: typeof url === "string" ? edit(url) : url.map((each) => edit(each)) }),
    ...(plugin !== undefined && { plugin: edit(plugin) }),
  };
}
