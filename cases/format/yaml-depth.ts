import { Lexer, Parser } from "yaml";
import { LIMITS } from "./limits.ts";

/** Asked first, because composing a very deep document overflows the stack in a way that can abort Node. */
export function opensTooManyLevels(text: string): boolean {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    // The stack also holds the document and the current scalar.
    if (parser.stack.length > LIMITS.nesting + 2) return true;
  }
  return false;
}
