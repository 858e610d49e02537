// Splits source in any usual language into strings, words and signs, and drops its comments.

export interface Token {
  kind: "string" | "word" | "sign";
  /** A string is without its quotes. */
  text: string;
  line: number;
}

const STRINGS = String.raw`"""(?:[^\\]|\\[^])*?"""|"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\[^])*'`;
const REST = String.raw`([\p{L}_$][\p{L}\d_$]*)|\S`;
const LIKE_C = new RegExp(String.raw`(//.*|/\*[^]*?\*/)|(${STRINGS}|\x60[^\x60]*\x60)|${REST}`, "gu");
const LIKE_PYTHON = new RegExp(String.raw`(#.*)|[rRbBfFuU]{0,2}('''(?:[^\\]|\\[^])*?'''|${STRINGS})|${REST}`, "gu");

export function tokensOf(file: string, source: string): Token[] {
  const isPython = /\.(py|rb)$/.test(file);
  const tokens: Token[] = [];
  let [line, lineEnd, lastLine, depth] = [1, source.indexOf("\n"), 0, 0];
  for (const { 0: whole, 1: comment, 2: string, 3: word, index } of source.matchAll(isPython ? LIKE_PYTHON : LIKE_C)) {
    for (; lineEnd >= 0 && lineEnd < index; line++) lineEnd = source.indexOf("\n", lineEnd + 1);
    if (comment !== undefined) continue;
    const isDocstring = isPython && depth === 0 && line > lastLine && tokens.at(-1)?.text !== "\\";
    lastLine = line;
    if (string === undefined) {
      tokens.push({ kind: word ? "word" : "sign", text: whole, line });
      depth += "([{".includes(whole) ? 1 : ")]}".includes(whole) ? -1 : 0;
    } else if (!isDocstring) {
      const quotes = /^("""|''')/.test(string) ? 3 : 1;
      tokens.push({ kind: "string", text: string.slice(quotes, -quotes), line });
    }
  }
  return tokens;
}
