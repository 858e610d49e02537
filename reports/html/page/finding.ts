import { counted } from "../../plain-text.ts";
import type { CauseView, Definition, FindingView, Particulars } from "../page-data.ts";
import { statusOf } from "../severity.ts";
import { commandView } from "./command.ts";
import { type Child, facts, firstOf, folded, h } from "./dom.ts";
import { filterTerm } from "./filter.ts";
import { link, storedLink } from "./place.ts";
import { changeList } from "./snapshot.ts";

const FIRST_TOOLS = 12;
const FIRST_VALUES = 3;
const FIRST_CHANGES = 8;

type Row = [label: string, value: Child];

/** What the findings of one cause share, around what is particular to them. */
export function card(finding: CauseView["finding"] & Partial<FindingView>, particulars: Child, last: Row): HTMLElement {
  const { check, message, known, changes, command, tools } = finding;
  return h(
    "div",
    { class: `card ${statusOf(finding)}` },
    h("h3", {}, message, " ", link({ q: filterTerm("check", check) }, h("code", {}, check))),
    changes && changeList(changes, FIRST_CHANGES),
    facts([
      ["known", known],
      ["accept with", command && commandView(command)],
    ]),
    particulars,
    facts([["tools", tools.length > 0 && toolsView(finding)], last]),
  );
}

export function findingCard(finding: FindingView): HTMLElement {
  const { changes, logLines, expected: _, received: __, ...rest } = finding;
  const rows = particularRows(changes ? rest : finding);
  return card(finding, facts(rows), ["log lines", logLines.length > 0 && logLines.map(citedLine)]);
}

export function particularRows(finding: Particulars): Row[] {
  const { expected, received, unaccepted } = finding;
  const all = (finding.facts ?? []).map(({ text }) => text);
  const value = (text: string | undefined) => text !== undefined && h("code", {}, text);
  const values = () => all.map((text) => h("pre", {}, text));
  return [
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
  ];
}

function citedLine({ line, text, stored }: FindingView["logLines"][number]): Child {
  return [h("pre", {}, `${line}: ${text}`), stored && storedLink(stored)];
}

function toolsView({
  tools,
  definitions,
  expected = "",
}: Pick<FindingView, "tools" | "definitions" | "expected">): Child {
  if (!definitions) {
    const names = firstOf(tools, FIRST_TOOLS, (tool) => link({ q: filterTerm("tool", tool) }, tool));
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
