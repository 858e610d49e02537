import type { FileView } from "../page-data.ts";
import { type Child, firstOf, h } from "./dom.ts";
import { fileLink } from "./place.ts";

const FIRST_LINES = 40;

export function fileView({ path, lines, isCut }: FileView): Child {
  const toneOf = (line: string) => path.endsWith(".diff") && { "+": "toned pass", "-": "toned fail" }[line.charAt(0)];
  const lineView = (line: string) => h("pre", { class: toneOf(line) }, line.replaceAll("\t", " ") || " ");
  return h(
    "div",
    { class: "file" },
    h("p", {}, fileLink(path), isCut && " (only its beginning is here)"),
    firstOf(lines, FIRST_LINES, lineView),
  );
}
