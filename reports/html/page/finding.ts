import { counted } from "../../plain-text.ts";
import type { Definition, FindingView } from "../page-data.ts";
import { type Child, facts, firstOf, folded, h } from "./dom.ts";
import { filterTerm } from "./filter.ts";
import { link, storedLink } from "./place.ts";

const FIRST_TOOLS = 12;
const FIRST_VALUES = 3;

export function findingCard(finding: FindingView, ...more: [label: string, value: Child][]): HTMLElement {
  const { check, level, message, known, expected, received, logLines, unaccepted } = finding;
  const all = (finding.facts ?? []).map(({ text }) => text);
  const tone = known ? "known" : level === "must" ? "fail" : "warn";
  const value = (text: string | undefined) => text !== undefined && h("code", {}, text);
  const values = () => all.map((text) => h("pre", {}, text));
  return h(
    "div",
    { class: `card ${tone}` },
    h("p", {}, h("strong", {}, message), " ", link({ q: filterTerm("check", check) }, h("code", {}, check))),
    facts([
      ["known", known],
      ["at", value(finding.definedAt)],
      ["setup", finding.provocations?.map((sentence) => h("div", {}, sentence))],
      ["expected", value(expected)],
      [
        "received",
        received !== undefined && [
          value(received),
          all.length > 1 && folded(`all ${counted(all.length, "wrong value")}`, values),
        ],
      ],
      ["not accepted", unaccepted && firstOf(unaccepted, FIRST_VALUES, (text) => h("pre", {}, text))],
      ["leads to", finding.consequences?.join(", ")],
      ["tools", finding.tools.length > 0 && toolsView(finding)],
      ["log lines", logLines.length > 0 && logLines.map(citedLine)],
      ...more,
    ]),
  );
}

function citedLine({ line, text, stored }: FindingView["logLines"][number]): Child {
  return [h("pre", {}, `${line}: ${text}`), stored && storedLink(stored)];
}

function toolsView({ tools, definitions, expected = "" }: FindingView): Child {
  if (!definitions) {
    const names = firstOf(tools, FIRST_TOOLS, (tool) => h("span", {}, tool));
    return h("div", { class: "links" }, names);
  }
  const byName = new Map(definitions);
  return firstOf(tools, FIRST_TOOLS, (tool) => {
    const definition = byName.get(tool);
    if (!definition) return h("div", {}, tool);
    return folded(tool, () => definitionView(definition, expected), { open: tool === tools[0] });
  });
}

/** An argument that the finding speaks of is on view, and the many others are folded. */
function definitionView({ arguments: all, fields }: Definition, expected: string): HTMLElement {
  const words = expected.split(/[^\w-]+/);
  const named = all.filter(([name]) => words.includes(name));
  const others = all.filter((argument) => !named.includes(argument));
  const rows = (entries: Definition["fields"], kind = "") =>
    entries.map(([name, value]) => h("pre", {}, kind, h("strong", {}, name), ` ${value}`));
  const rest = () => [rows(fields), rows(others, "argument ")];
  const shown = named.length > 0 ? [rows(named, "argument "), folded("the rest of its definition", rest)] : rest();
  return h("div", { class: "definition" }, shown);
}
