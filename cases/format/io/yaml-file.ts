import { readFileSync, statSync } from "node:fs";
import type { Static, TSchema } from "@sinclair/typebox";
import {
  Composer,
  type CST,
  type Document,
  isMap,
  isNode,
  isPair,
  isScalar,
  Lexer,
  LineCounter,
  Parser,
  visit,
  YAMLParseError,
} from "yaml";
import { InputError } from "./input-error.ts";
import { LIMITS, MIB, nestsTooDeep } from "./limits.ts";
import { type Locate, type ValuePath, validated } from "./validate.ts";

const PLAIN_DECIMAL = /^-?(0|[1-9]\d*)(\.\d+)?$/;
const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;
const BOUND = /^(exclusive)?m(in|ax)(imum|Length|Items)$/i;

const ONLY_CR = " Its lines end in CR alone: save it with LF or CRLF.";

/** Causes that the parser's own message does not point to. */
const HARD_TO_SEE = [
  { pattern: /^```/m, hint: " Remove the Markdown fence (```) around it." },
  { pattern: /^[ \t]*\/[/*] /m, hint: " Remove its // or /* comments, or start them with #." },
  { pattern: /\r(?!\n)/, hint: ONLY_CR },
  { pattern: /\u00a0/, hint: " It has no-break spaces, as text from a web page does: replace them with plain ones." },
];

const REMEDIES: Partial<Record<string, string>> = {
  MULTIPLE_DOCS: "Keep one document in a file",
  TAG_RESOLVE_FAILED: "It has an unknown tag. Put a value that begins with ! in quotes",
};

/** The parser ends some messages with the text that it met, which may be a password that lacks its quotes. */
function withoutQuote(message: string): string {
  return message.replace(/: .*/s, "");
}

/** Reads a YAML file that a user wrote, checked against its schema. */
export function readYamlFile<Schema extends TSchema>(
  file: string,
  schema: Schema,
  { takesJsonNumbers = false } = {},
): { value: Static<Schema>; locate: Locate } {
  const text = readText(file);
  const tooDeep = new InputError(`${file}: nests deeper than the limit of ${LIMITS.nesting} levels. Flatten it.`);
  const lineCounter = new LineCounter();
  const document = parseYaml(text, lineCounter);
  if (!document) throw tooDeep;
  const at = (offset: number): string => `${file}:${lineCounter.linePos(offset).line}`;
  const [problem] = [...document.errors, ...document.warnings];
  if (problem) {
    const remedy = REMEDIES[problem.code] ?? withoutQuote(problem.message);
    const hint = HARD_TO_SEE.find(({ pattern }) => pattern.test(text))?.hint ?? "";
    throw new InputError(`${at(problem.pos[0])}: this is not valid YAML. ${remedy}.${hint}`);
  }
  // The parser reads such lines as the rest of the comment.
  const swallowed = text.search(/^#[^\n]*\r[^\n]/m);
  if (swallowed >= 0) throw new InputError(`${at(swallowed)}:${ONLY_CR}`);
  refuseRepeatedKeys(document, at);
  refuseDisguisedNumbers(document, at, takesJsonNumbers);

  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: LIMITS.aliases });
  } catch (error) {
    throw new InputError(
      `${file}: ${withoutQuote((error as Error).message)}. Write the value out in place of the alias.`,
    );
  }
  if (nestsTooDeep(value)) throw tooDeep;
  const locate: Locate = (path) => at(offsetOf(document, path));
  return { value: validated(schema, value, locate), locate };
}

export function readText(
  file: string,
  mostBytes: number = LIMITS.caseFileBytes,
  ifLarger = "Split it.",
  { keepsBom = false } = {},
): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new InputError(`${file}: no such file. Check the path.`);
  if (stats.size > mostBytes) {
    throw new InputError(`${file}: is larger than the limit of ${mostBytes / MIB} MiB. ${ifLarger}`.trimEnd());
  }
  const bytes = readFileSync(file);
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: keepsBom }).decode(bytes);
  } catch {
    throw new InputError(`${file}: is not UTF-8 text. Save it as UTF-8.`);
  }
}

/** The parser's own test takes quadratic time: a minute for the largest mapping that fits in a file. */
function refuseRepeatedKeys(document: Document, at: (offset: number) => string): void {
  visit(document, {
    Map(_key, { items }) {
      const seen = new Set<unknown>();
      for (const { value, range } of items.map(({ key }) => key).filter((key) => isScalar(key))) {
        if (seen.has(value)) {
          throw new InputError(`${at(range?.[0] ?? 0)}: this is not valid YAML. The key "${value}" is repeated.`);
        }
        seen.add(value);
      }
    },
  });
}

/** YAML reads 0x401000, 00401000 and 401e10 as numbers, each of which would then name another address. */
function refuseDisguisedNumbers(document: Document, at: (offset: number) => string, takesJsonNumbers: boolean): void {
  visit(document, {
    Scalar(key, node, path) {
      const { value, source = "", range } = node;
      if (typeof value !== "number") return;
      // Generators write numbers such as 1.0E-5.
      if (takesJsonNumbers && (JSON_NUMBER.test(source) || isNumberBySchema(source, path))) return;
      if (PLAIN_DECIMAL.test(source) && Math.abs(value) <= Number.MAX_SAFE_INTEGER) return;
      const error = new InputError(
        `${at(range?.[0] ?? 0)}: YAML reads ${source} as the number ${value}. ` +
          `Write "${source}" in quotes for an address or text, or a number in plain decimal.`,
      );
      if (!takesJsonNumbers) throw error;
      // Much of an OpenAPI file is never used, so its reader throws this if it comes to the value.
      node.value = key === "key" ? source : error;
    },
  });
}

/** A bound is a number however it is spelt, and so is a hexadecimal value of a numeric type. */
function isNumberBySchema(source: string, ancestors: readonly unknown[]): boolean {
  const [parent, schema] = [ancestors.at(-1), ancestors.findLast(isMap)];
  const isNumeric = /^(integer|number)$/.test(String(schema?.get("type") ?? schema?.getIn(["schema", "type"])));
  return (isPair(parent) && BOUND.test(String(parent.key))) || (isNumeric && source.startsWith("0x"));
}

function offsetOf(document: Document, path: ValuePath): number {
  if (path.length === 0) return document.contents?.range?.[0] ?? 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === String(path.at(-1)))?.key
    : document.getIn(path, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, path.slice(0, -1));
}

/** Undefined if it nests too deep. To compose such a document overflows the stack in a way that can abort Node. */
export function parseYaml(text: string, lineCounter?: LineCounter): Document | undefined {
  const parser = new Parser(lineCounter?.addNewLine);
  const tokens: CST.Token[] = [];
  lineCounter?.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) tokens.push(token);
    // The stack also holds the document and the current scalar.
    if (parser.stack.length > LIMITS.nesting + 2) return undefined;
  }
  const composer = new Composer({ merge: true, uniqueKeys: false, logLevel: "error" });
  const [document, second] = composer.compose([...tokens, ...parser.end()], true, text.length);
  if (second) {
    const [start, end] = second.range;
    document?.errors.push(new YAMLParseError([start, end], "MULTIPLE_DOCS", "Source contains multiple documents"));
  }
  return document;
}
