import { readdirSync, readFileSync } from "node:fs";
import { marked } from "marked";
import { packagePath } from "../../../cases/format/io/package-path.ts";

export const PAGES = ["README.md", ...readdirSync(packagePath("docs")).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith(".md"),
);

/** The code blocks of a page, also those inside lists and quotes. */
export function blocksOf(page) {
  const blocks = [];
  marked.walkTokens(marked.lexer(readFileSync(packagePath(page), "utf8")), ({ type, lang = "", text }) => {
    if (type === "code") blocks.push({ page, language: lang, text });
  });
  return blocks;
}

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
