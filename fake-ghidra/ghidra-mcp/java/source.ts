import { readdirSync } from "node:fs";
import { join } from "node:path";
import { checkSize, filesIn, readSource, type Source } from "../../contract/files.ts";

export const JAVA_FOLDER = join("src", "main", "java");

export const JAVA_LITERAL = /"""[\s\S]*?"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/;
const LITERAL_OR_COMMENT = new RegExp(String.raw`(${JAVA_LITERAL.source})|//.*|/\*[\s\S]*?\*/`, "g");

/** A checkout's Java files, in name order. Comments are left out, and lines keep their numbers. */
export function readJava(checkout: string): Source[] {
  const files = javaFilesIn(join(checkout, JAVA_FOLDER));
  checkSize(files);
  return files.map(readSource).map(({ file, text }) => ({
    file,
    text: text.replace(LITERAL_OR_COMMENT, (whole, literal) => literal ?? ` ${whole.replace(/[^\n]+/g, "")}`),
  }));
}

function javaFilesIn(folder: string): string[] {
  if (filesIn(folder, /./).length === 0) return [];
  const below = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  const names = below.map(({ name }) => name).sort();
  return [...filesIn(folder, /\.java$/), ...names.flatMap((name) => javaFilesIn(join(folder, name)))];
}
