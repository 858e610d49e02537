import { readFileSync, writeFileSync } from "node:fs";
import { packagePath } from "../../cases/format/io/package-path.ts";

/** Replaces what stands between `<!-- NAME -->` and `<!-- /NAME -->` in docs/agents.md. */
export function writeSection(name: "agents" | "guards", markdown: string): void {
  const page = packagePath("docs", "agents.md");
  const section = new RegExp(`(?<=<!-- ${name} -->\\n).*(?=<!-- /${name} -->)`, "s");
  const text = readFileSync(page, "utf8");
  if (!section.test(text)) throw new Error(`${page}: has no section "${name}".`);
  writeFileSync(
    page,
    text.replace(section, () => `\n${markdown}\n\n`),
  );
}
