import type { Config } from "../../cases/format/config.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { findSecrets, isSecretName } from "../../cases/format/io/secrets.ts";

const REFERENCE = /\$\{env:([A-Za-z_]\w*)\}/g;

type Server = Pick<Config, "command" | "env">;

/** Fills each `${env:NAME}` in the server's command and variables, so that a config file need hold no secret. */
export function withVariablesFilled<Options extends Server>(options: Options): Options {
  return rewritten(options, (text) =>
    text.replace(REFERENCE, (reference, name: string) => {
      const value = process.env[name];
      if (!value) throw new InputError(`${reference}: the variable ${name} is not set. Set it, and run again.`);
      return value;
    }),
  );
}

/** The reverse: each secret gives way to a variable's name. */
export function withSecretsNamed<Options extends Server>(options: Options): { options: Options; names: string[] } {
  const { env = {}, command = [] } = options;
  const names = new Map<string, string>();
  for (const [name, value] of Object.entries(env)) {
    if (isSecretName(name) && value !== "" && !value.includes("${")) names.set(value, names.get(value) ?? name);
  }
  const own = new Set(names.keys());
  const found = findSecrets(env, command).filter((secret) => ![...own].some((value) => value.trim() === secret));
  for (const [index, secret] of found.entries()) names.set(secret, `SERVER_TOKEN${index > 0 ? `_${index + 1}` : ""}`);

  const used = new Set<string>();
  const longestFirst = [...names].sort(([a], [b]) => b.length - a.length);
  const named = rewritten(options, (text, variable) =>
    longestFirst.reduce((rest, [secret, name]) => {
      // A short value such as `1` is a secret only in its own variable.
      const isHere = secret.length < 4 ? isSecretName(variable ?? "") && rest === secret : rest.includes(secret);
      if (isHere) used.add(name);
      return isHere ? rest.replaceAll(secret, () => `\${env:${name}}`) : rest;
    }, text),
  );
  return { options: named, names: [...used] };
}

function rewritten<Options extends Server>(options: Options, edit: (text: string, variable?: string) => string) {
  const { command, env } = options;
  return {
    ...options,
    ...(command && { command: command.map((word) => edit(word)) }),
    ...(env && { env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, edit(value, name)])) }),
  };
}

/** The values of the variables that the options refer to, where the variable's name says that it is a secret. */
export function referencedSecrets({ command = [], env = {} }: Server): string[] {
  const names = [...[...command, ...Object.values(env)].join("\n").matchAll(REFERENCE)].map(([, name = ""]) => name);
  return findSecrets(Object.fromEntries(names.map((name) => [name, process.env[name] ?? ""])), []);
}
