import { applyEdits, modify, parse } from "jsonc-parser";
import type { Settings } from "../../cases/format/agent-setup.ts";
import { isRecord } from "../../cases/format/io/json.ts";

/** Inserts the keys that a JSON text lacks. Every byte that it had stays, with its comments and its mistakes. */
export function joinJson(text: string, added: Settings): string {
  const start = text.startsWith("\uFEFF") ? 1 : 0;
  let body = text.slice(start);
  const parsed: unknown = parse(body);
  const present = parsed === undefined ? {} : parsed;
  for (const [path, value] of missingKeys(present, added)) body = applyEdits(body, modify(body, path, value, {}));
  return text.slice(0, start) + body;
}

function* missingKeys(present: unknown, added: unknown, path: string[] = []): Generator<[string[], unknown]> {
  if (!isRecord(present) || !isRecord(added)) return;
  for (const [key, value] of Object.entries(added)) {
    if (Object.hasOwn(present, key)) yield* missingKeys(present[key], value, [...path, key]);
    else if (value !== undefined) yield [[...path, key], value];
  }
}
