import { isDeepStrictEqual } from "node:util";
import { parse, stringify } from "smol-toml";
import { type AST, getStaticTOMLValue, parseTOML } from "toml-eslint-parser";
import { withValueAt } from "../../cases/format/placeholders.ts";

type Entry = AST.TOMLTable | AST.TOMLKeyValue;
type Range = [start: number, end: number];

/** What follows an entry and goes with it: its comment and line end, or the comma of an inline table. */
const REST_OF_LINE = /[ \t]*(#.*)?(\r?\n)?/y;
const COMMA = /(\s*,)?/y;

/** Takes the keys at these paths out of well-formed TOML, and leaves every other byte. */
export function cutToml(text: string, paths: string[][]): string {
  const unwanted = new Set(paths.map((path) => JSON.stringify(path)));
  const isUnwanted = (path: unknown[]) => path.some((_, last) => unwanted.has(JSON.stringify(path.slice(0, last + 1))));

  function* ranges(entries: Entry[], parent: unknown[], tail: RegExp): Generator<Range> {
    let keptUntil: number | undefined;
    for (const entry of entries) {
      const path = entry.type === "TOMLTable" ? entry.resolvedKey : [...parent, ...getStaticTOMLValue(entry.key)];
      const [start, end] = entry.range;
      if (isUnwanted(path)) {
        tail.lastIndex = end;
        const rest = tail.exec(text)?.[0] ?? "";
        // The last entry of an inline table has no comma of its own, so it takes the one before it.
        yield [tail === COMMA && !rest ? (keptUntil ?? start) : start, end + rest.length];
        continue;
      }
      keptUntil = end;
      if (entry.type === "TOMLTable") yield* ranges(entry.body, path, REST_OF_LINE);
      else if (entry.value.type === "TOMLInlineTable") yield* ranges(entry.value.body, path, COMMA);
    }
  }

  let [kept, from] = ["", 0];
  const [{ body }] = parseTOML(text, { tomlVersion: "1.1" }).body;
  for (const [start, end] of [...ranges(body, [], REST_OF_LINE)].sort(([a], [b]) => a - b)) {
    kept += text.slice(from, Math.max(from, start));
    from = Math.max(from, end);
  }
  return kept + text.slice(from);
}

/** Sets one key of well-formed TOML, and leaves every other byte where the key's table has a header or can get one. */
export function setToml(text: string, path: string[], value: unknown): string {
  const [table, key = ""] = [path.slice(0, -1), path.at(-1)];
  const cut = cutToml(text, [path]);
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const line = stringify({ [key]: value }).trim() + newline;
  const [{ body }] = parseTOML(cut, { tomlVersion: "1.1" }).body;
  const header = body.find((entry) => entry.type === "TOMLTable" && isDeepStrictEqual(entry.resolvedKey, table));
  const closed = cut === "" || cut.endsWith("\n") ? cut : cut + newline;
  const at = header ? closed.indexOf("\n", header.key.range[1]) + 1 : closed.length;
  const title = table.map((name) => (/^[\w-]+$/.test(name) ? name : JSON.stringify(name))).join(".");
  const edited =
    closed.slice(0, at) + (header ? line : `${closed && newline}[${title}]${newline}${line}`) + closed.slice(at);
  try {
    parse(edited);
    return edited;
  } catch {
    // The table is written inline, so it cannot have a header too.
    return `${stringify(withValueAt(parse(text), path.join("."), value))}\n`;
  }
}
