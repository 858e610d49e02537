// Parses Java into plain objects, which are quicker to walk than the parser's own and need no freeing.

import { Language, Parser, type TreeCursor } from "web-tree-sitter";
import { packagePath } from "../../../cases/format/io/package-path.ts";

export interface Syntax {
  type: string;
  /** Its role in its parent, such as `name` or `body`. */
  role: string | null;
  text: string;
  file: string;
  line: number;
  parts: Syntax[];
}

/** Deeper code, such as a generated chain of calls, is taken as unreadable. */
const DEEPEST = 400;

let loading: Promise<Parser> | undefined;

async function loadParser(): Promise<Parser> {
  await Parser.init();
  return new Parser().setLanguage(
    await Language.load(packagePath("dist", "harness", "source", "java", "grammar.wasm")),
  );
}

export async function parseJava(file: string, text: string): Promise<Syntax> {
  loading ??= loadParser();
  const tree = (await loading).parse(text);
  if (!tree) throw new Error(`${file}: the parser gave up.`);
  const cursor = tree.walk();
  try {
    return copyAt(cursor, file, text, 0);
  } finally {
    cursor.delete();
    tree.delete();
  }
}

function copyAt(cursor: TreeCursor, file: string, whole: string, depth: number): Syntax {
  const node: Syntax = {
    type: depth > DEEPEST ? "ERROR" : cursor.nodeType,
    role: cursor.currentFieldName,
    text: whole.slice(cursor.startIndex, cursor.endIndex),
    file,
    line: cursor.startPosition.row + 1,
    parts: [],
  };
  if (depth > DEEPEST || node.type === "string_literal" || !cursor.gotoFirstChild()) return node;
  do {
    const isKept = cursor.nodeIsNamed ? !cursor.nodeType.endsWith("comment") : cursor.currentFieldName === "operator";
    if (isKept) node.parts.push(copyAt(cursor, file, whole, depth + 1));
  } while (cursor.gotoNextSibling());
  cursor.gotoParent();
  return node;
}

export function part(node: Syntax | undefined, role: string): Syntax | undefined {
  return node?.parts.find((each) => each.role === role);
}

export function partsOfType(node: Syntax | undefined, ...types: string[]): Syntax[] {
  return node?.parts.filter(({ type }) => types.includes(type)) ?? [];
}

export function nameOf(node: Syntax | undefined): string {
  return part(node, "name")?.text ?? "";
}

export function argumentsOf(node: Syntax): Syntax[] {
  return part(node, "arguments")?.parts ?? [];
}

export function annotationsOf(node: Syntax): Syntax[] {
  return partsOfType(partsOfType(node, "modifiers")[0], "annotation", "marker_annotation");
}

/** `java.util.Map<A, B>` is `Map`. */
export function simpleName(text = ""): string {
  return text.replace(/<.*/s, "").replace(/.*\./s, "").trim();
}

export function typeOf(node: Syntax | undefined): string {
  return simpleName(part(node, "type")?.text);
}

export function placeOf({ file, line }: Syntax): string {
  return `${file}:${line}`;
}
