import { readdirSync, readFileSync } from "node:fs";
import { marked } from "marked";
import { packagePath } from "../../../cases/format/io/package-path.ts";

export const PAGES = ["README.md", ...readdirSync(packagePath("docs")).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith(".md"),
);

/** The Markdown tokens of these types, also those inside lists, tables and quotes. */
function tokensOf(page, ...types) {
  const tokens = [];
  marked.walkTokens(marked.lexer(readFileSync(packagePath(page), "utf8")), (token) => {
    if (types.includes(token.type)) tokens.push(token);
  });
  return tokens;
}

export const blocksOf = (page) => tokensOf(page, "code").map(({ lang = "", text }) => ({ page, language: lang, text }));

/** The links that stay inside the repository. */
export const linksOf = (page) =>
  tokensOf(page, "link", "image")
    .map(({ href }) => href)
    .filter((href) => !URL.canParse(href));

/** The anchors that GitHub gives a page's headings. */
export const anchorsOf = (page) =>
  tokensOf(page, "heading").map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

/** Each command of a page, with the lines that a `console` block shows it printing. `a && b` is two commands. */
export function commandsOf(page) {
  const commands = [];
  for (const { language, text } of blocksOf(page).filter(({ language }) => ["sh", "console"].includes(language))) {
    for (const line of text.replace(/\s*\\\n\s*/g, " ").split("\n")) {
      if (language === "console" && !line.startsWith("$ ")) commands.at(-1).output.push(line);
      else {
        const typed = line.replace(/^\$ |(^|\s+)# .*/g, "").trim();
        if (typed) commands.push(...typed.split(" && ").map((command) => ({ command, output: [] })));
      }
    }
  }
  return commands;
}
