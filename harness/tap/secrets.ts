const SECRET_NAME = /token|secret|passw|credential|(^|[_-]|api)key$/i;
const MASK = "[redacted]";

/** The values of variables and flags whose names say that they are secret, and the passwords in URLs. */
export function findSecrets(env: Record<string, string>, command: readonly string[]): string[] {
  const named = [...Object.entries(env).map(([name, value]) => `${name}=${value}`), ...command].flatMap(
    (word, index, words) => {
      const [, name = "", value] = /^(-{0,2}[\w-]+)(?:=(.*))?$/s.exec(word) ?? [];
      if (!SECRET_NAME.test(name)) return [];
      return value ?? (name.startsWith("-") ? (words[index + 1] ?? []) : []);
    },
  );
  const inUrls = [...Object.values(env), ...command].flatMap((word) => /:\/\/[^/:@]*:([^/@]+)@/.exec(word)?.[1] ?? []);
  // Masking a value such as `1` would garble every message and hide nothing.
  return [...named, ...inUrls].map((value) => value.trim()).filter((value) => value.length >= 4);
}

export function maskText(text: string, secrets: readonly string[]): string {
  return secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
}

/** JSON text with secrets masked inside its strings, so that it stays JSON. */
export function maskJson(json: string, secrets: readonly string[]): string {
  const escaped = secrets.map((secret) => JSON.stringify(secret).slice(1, -1));
  if (!escaped.some((secret) => json.includes(secret))) return json;
  return JSON.stringify(JSON.parse(json), (_key, value) =>
    typeof value === "string" ? maskText(value, secrets) : value,
  );
}
