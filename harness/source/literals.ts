// What a plugin in any language spells out. This can show that a name is nowhere, and not what is done with one.

import type { SourceFile } from "./files.ts";
import type { Token } from "./tokens.ts";

/** `{id}`, `<id>`, `:id`, `${id}`, `%s`, `*`, or a group of a regular expression. */
const PLACEHOLDER = /\$?\{[^}]*\}|<[^>]*>|(?<=\/):\w+|\$\w+|%[sd]|\((?:[^()]|\([^()]*\))*\)|\.?\*/g;
const CUTS_PATH = /^(starts_?with|hasprefix|split|l?strip|removeprefix|trimprefix|strip_prefix)$/i;

/** A name in any case and with any separators, since a plugin may turn `listFunctions` into `list_functions`. */
const folded = (name: string): string => name.toLowerCase().replace(/[^\p{L}\d]/gu, "");
const shapeOf = (path: string): string => path.replace(PLACEHOLDER, "*").replace(/(?<=.)\/$/, "");
const segmentsOf = (path: string): string[] =>
  shapeOf(path)
    .split("/")
    .filter((each) => each !== "" && each !== "*");

export class Literals {
  readonly identifiers = new Set<string>();
  /** Each string, with the first FILE:LINE at which it stands. */
  readonly #strings = new Map<string, string>();
  /** The same for paths, with `*` for each placeholder. */
  readonly #paths = new Map<string, string>();
  /** Starts of a path, to which the plugin adds or from which it cuts. */
  readonly #stems = new Set<string>();
  readonly #words = new Set<string>();
  readonly #foldedIdentifiers: string;
  /** The functions that a decorator or an annotation may publish under their own names. */
  readonly #published = new Set<string>();

  constructor(files: readonly SourceFile[]) {
    for (const { path, tokens } of files) {
      for (const [index, { kind, text, line }] of tokens.entries()) {
        if (kind === "word") this.identifiers.add(text);
        if (kind === "string") this.#addString(text, `${path}:${line}`, tokens, index);
        if (kind === "sign" && text === "@") this.#published.add(folded(publishedAfter(tokens, index)));
      }
    }
    this.#foldedIdentifiers = `${[...this.identifiers].map(folded).join(" ")} `;
  }

  #addString(text: string, at: string, tokens: Token[], index: number): void {
    if (!this.#strings.has(text)) this.#strings.set(text, at);
    const path = text.replace(/^[A-Z]+[ :](?=\/)|^\^|(\/\?)?\$$/g, "");
    // A sentence, such as a help text or an error, serves nothing.
    if (/\s/.test(path)) return;
    for (const word of path.split(/[^\p{L}\d_-]+/u)) this.#words.add(folded(word));
    if (!path.includes("/")) return;
    const shape = shapeOf(path);
    if (!this.#paths.has(shape)) this.#paths.set(shape, at);
    const isJoined = tokens[index + 1]?.text === "+" && (tokens[index - 1]?.text !== "+" || path !== "/");
    const isCut = CUTS_PATH.test(tokens[index - 2]?.text ?? "");
    if (isJoined || isCut || shape.includes("*")) this.#stems.add(path.replace(PLACEHOLDER, "*").replace(/\*.*/, ""));
  }

  /** Where a string is just this name, as that of a method on which the plugin dispatches. */
  placeOfName(name: string): string | undefined {
    return this.#strings.get(name);
  }

  /** Where a string is this whole path. */
  placeOfPath(path: string): string | undefined {
    return this.#paths.get(shapeOf(path));
  }

  /** Whether the plugin may put this path together, although no string holds all of it. */
  mayCompose(path: string): boolean {
    const segments = segmentsOf(path);
    const followsStem = (stem: string): boolean =>
      stem.startsWith("/") &&
      path.startsWith(stem) &&
      (/[^/][_.-]$/.test(stem) || segmentsOf(path.slice(stem.length)).every((each) => this.#words.has(folded(each))));
    // A constant may be joined to a name far from where it is written.
    const hasSlash = this.#strings.has("/");
    const bases = [...this.#strings.keys()].flatMap((text) => {
      if (!/^\/./.test(text)) return [];
      return /[/_-]$/.test(text) ? text : hasSlash ? `${text}/` : [];
    });
    const fits = (shape: string): boolean => shape.includes("*") && /\w/.test(shape) && matchesTemplate(shape, path);
    return (
      this.mayPublish(segments.at(-1) ?? "") ||
      [...this.#stems, ...bases].some(followsStem) ||
      [...this.#paths.keys()].some(fits) ||
      this.#isTiled(shapeOf(path))
    );
  }

  #isTiled(rest: string): boolean {
    if (/^(\/\*?)*$/.test(rest)) return true;
    const ends = [...rest.matchAll(/(?<=.)(?=\/|$)/g)].map(({ index }) => index);
    const isPiece = (piece: string): boolean =>
      piece === "/*" || this.#paths.has(piece) || this.#paths.has(piece.slice(1));
    return ends.some((end) => isPiece(rest.slice(0, end)) && this.#isTiled(rest.slice(end)));
  }

  mayPublish(name: string): boolean {
    return name !== "" && this.#published.has(folded(name));
  }

  /** Whether each part of a path or a name is a word of a string, or ends an identifier such as `handle_NAME`. */
  mentions(path: string): boolean {
    // The plugin may count, as in `"arg" + index`.
    const formsOf = (segment: string): string[] => [folded(segment), folded(segment).replace(/\d+$/, "")];
    const isThere = (name: string): boolean => this.#words.has(name) || this.#foldedIdentifiers.includes(`${name} `);
    return segmentsOf(path).every((segment) => formsOf(segment).some(isThere));
  }
}

/** Whether some request to `path`, which may itself have placeholders, fits the template. */
export function matchesTemplate(template: string, path: string): boolean {
  const [wanted, given] = [shapeOf(template).split("/"), shapeOf(path).split("/")];
  // These take the rest of the path, with its slashes.
  const isOpenEnded = /(\*|<[^>]*>|\{[^}]*\.[*+]\})$/.test(template);
  if (wanted.length !== given.length && !(isOpenEnded && given.length > wanted.length)) return false;
  return wanted.every((segment, index) => {
    const other = given[index] ?? "";
    const [start = "", ...more] = segment.split("*");
    return (
      other.includes("*") ||
      (more.length > 0 ? other.startsWith(start) && other.endsWith(more.at(-1) ?? "") : other === segment)
    );
  });
}

/** The function behind the `@` at this index. Empty if the annotation gives a path of its own. */
function publishedAfter(tokens: Token[], start: number): string {
  if (/^(Override|SuppressWarnings|Deprecated|staticmethod|classmethod|property)$/.test(tokens[start + 1]?.text ?? ""))
    return "";
  let [depth, isInAnnotation] = [0, true];
  for (let index = start + 1; index < tokens.length; index++) {
    const { kind, text } = tokens[index] as Token;
    const before = tokens[index - 1]?.text ?? "";
    if (kind === "string" && text.startsWith("/")) return "";
    if (kind === "word" && depth === 0) isInAnnotation = before === "@" || (isInAnnotation && before === ".");
    if (kind !== "sign") continue;
    if (depth === 0 && text === "(" && !isInAnnotation) return before;
    depth += text === "(" ? 1 : text === ")" ? -1 : 0;
    if (depth < 0 || (depth === 0 && "{;=".includes(text))) break;
  }
  return "";
}
