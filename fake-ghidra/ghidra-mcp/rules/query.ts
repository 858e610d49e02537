import type { Profile } from "../../../cases/format/vocabulary.ts";
import { quote } from "../../json-text.ts";

/** One argument, from the query or the body. */
export interface Field {
  name: string;
  /** What the sender meant. */
  value: unknown;
  /** Completes "NAME …" where the plugin's decoding loses or changes the value. */
  damage?: string;
  /** The plugin drops it, and nothing was in it. */
  dropped?: true;
}

export interface Decoded<Value> {
  fields: Field[];
  /** What the tool is handed. */
  seen: Map<string, Value>;
}

const NEEDS_DECODING = /[%+]/;
/** A pair that a second decoding cannot change. */
const PLAIN_PAIR = /^[^%=]+=[^%=]+$/;
const UNRESERVED_ESCAPE = /%(2[de]|3\d|[46][1-9a-f]|[57][\da]|5f|7e)/i;
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** Decodes escapes as Java does: bytes that are not UTF-8 become U+FFFD. */
export function percentDecode(text: string): string {
  if (!text.includes("%")) return text;
  return text.replace(/(?:%[0-9a-f]{2})+/gi, (run) =>
    utf8.decode(Uint8Array.from(run.slice(1).split("%"), (hex) => Number.parseInt(hex, 16))),
  );
}

function formDecode(text: string): string {
  return NEEDS_DECODING.test(text) ? percentDecode(text.replaceAll("+", " ")) : text;
}

export function decodeQuery(query: string, profile: Profile): Decoded<string> {
  const fields: Field[] = [];
  const seen = new Map<string, string>();
  for (const pair of query.split("&")) {
    if (pair === "") continue;
    const cut = pair.indexOf("=");
    const name = formDecode(cut < 0 ? pair : pair.slice(0, cut));
    const raw = cut < 0 ? "" : pair.slice(cut + 1);
    const value = formDecode(raw);
    const field: Field = { name, value };
    fields.push(field);

    if (profile === "gui" && !PLAIN_PAIR.test(pair)) decodeTwice(pair, raw, field, seen);
    else if (cut >= 0 || profile === "socket") seen.set(name, value);
    else field.dropped = true;

    if (/[^\0-\x7f]/.test(raw)) field.damage = "holds unescaped bytes, which the plugin reads as Latin-1";
    else if (value.includes("\ufffd") && !/%ef%bf%bd/i.test(raw)) field.damage = "holds escapes that are not UTF-8";
  }
  return { fields, seen };
}

/** The GUI's TCP server decodes the whole query, splits it, and decodes each part again. */
function decodeTwice(pair: string, raw: string, field: Field, seen: Map<string, string>): void {
  const parts = percentDecode(pair).split("&");
  let arrived: string | undefined;
  for (const [index, part] of parts.entries()) {
    const halves = part.split("=");
    while (halves.at(-1) === "") halves.pop();
    const [name, value] = halves;
    if (name === undefined || value === undefined || halves.length > 2 || /%(?![0-9a-f]{2})/i.test(part)) continue;
    const decoded = formDecode(value);
    seen.set(formDecode(name), decoded);
    if (index === 0) arrived = decoded;
  }
  if (arrived === field.value) return;
  if (raw === "") field.dropped = true;
  else if (arrived !== undefined && isEncodedAgain(percentDecode(raw))) field.value = arrived;
  else {
    const outcome = arrived === undefined ? "drops it" : `reads ${quote(arrived)}`;
    field.damage = `is ${quote(field.value)}, but the GUI's TCP server decodes a query twice and ${outcome}`;
  }
}

/** No encoder escapes a letter or leaves `&` bare, so such text is a value that only looks encoded. */
function isEncodedAgain(text: string): boolean {
  return text.includes("%") && !/[&=]/.test(text) && !UNRESERVED_ESCAPE.test(text);
}
