import { isDeepStrictEqual } from "node:util";
import { parse, stringify } from "smol-toml";
import { type AST, getStaticTOMLValue, parseTOML } from "toml-eslint-parser";

type Entry = AST.TOMLTable | AST.TOMLKeyValue;
type Path = (string | number)[];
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

/** Sets one key of well-formed TOML to a value that is no table, and leaves every other byte. */
export function setToml(text: string, path: string[], value: unknown): string {
  const cut = cutToml(text, [path]);
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const closed = cut === "" || cut.endsWith("\n") ? cut : cut + newline;
  const dotted = (keys: string[]) => keys.map((key) => (/^[\w-]+$/.test(key) ? key : JSON.stringify(key))).join(".");
  const pair = (depth: number) => dotted(path.slice(depth)) + stringify({ _: value }).trim().slice(1);
  const inserted = (at: number, added: string) => closed.slice(0, at) + added + closed.slice(at);

  const [holder] = [...nodesIn(closed)]
    .filter(([keys]) => isDeepStrictEqual(keys, path.slice(0, keys.length)))
    .sort(([a], [b]) => b.length - a.length);
  const [{ length: depth }, node] = holder ?? [[]];
  if (node?.type === "TOMLInlineTable") {
    return inserted(node.range[0] + 1, ` ${pair(depth)}${node.body.length > 0 ? "," : " "}`);
  }
  const at = node?.type === "TOMLTable" ? closed.indexOf("\n", node.key.range[1]) + 1 : 0;
  const inHolder = inserted(at, pair(depth) + newline);
  if (depth === path.length - 1) return inHolder;
  const withHeader = `${closed}${closed && newline}[${dotted(path.slice(0, -1))}]${newline}${pair(-1)}${newline}`;
  try {
    parse(withHeader);
    return withHeader;
  } catch {
    // Dotted keys have defined the table, so it cannot have a header too.
    return inHolder;
  }
}

export function offsetInToml(text: string, path: Path): number | undefined {
  return [...nodesIn(text)].find(([keys]) => isDeepStrictEqual(keys, path))?.[1].range[0];
}

/** Every table with a header and every value of well-formed TOML. */
function* nodesIn(text: string): Generator<[Path, AST.TOMLTable | AST.TOMLContentNode]> {
  function* within(node: Entry | AST.TOMLContentNode, path: Path): ReturnType<typeof nodesIn> {
    if (node.type === "TOMLKeyValue") return yield* within(node.value, [...path, ...getStaticTOMLValue(node.key)]);
    const own = node.type === "TOMLTable" ? node.resolvedKey : path;
    yield [own, node];
    if (node.type === "TOMLArray") {
      for (const [index, element] of node.elements.entries()) yield* within(element, [...own, index]);
    } else if (node.type !== "TOMLValue") for (const entry of node.body) yield* within(entry, own);
  }
  for (const entry of parseTOML(text, { tomlVersion: "1.1" }).body[0].body) yield* within(entry, []);
}
