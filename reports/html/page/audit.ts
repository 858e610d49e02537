import type { AuditAnswer, AuditView, ToolGroup } from "../page-data.ts";
import { commandView } from "./command.ts";
import { badge, type Child, facts, firstOf, h } from "./dom.ts";
import { fileView } from "./file.ts";
import { link } from "./place.ts";

const FIRST_TOOLS = { harmful: 40, other: 6 };

/** What to do next, and for each server of each agent what became of every forbidden tool. */
export function auditSummary({ answers, next: { text, command, files = [] } }: AuditView): Child {
  return [
    h(
      "section",
      { class: "next" },
      h("h2", {}, "What to do next"),
      h("p", {}, text),
      command && commandView(command),
      files.map(fileView),
    ),
    answers.map(answerView),
  ];
}

function answerView({ subject, verdict, facts: rows, groups }: AuditAnswer): HTMLElement {
  return h("section", {}, h("h2", {}, badge(verdict), " ", subject), groups.map(groupCard), facts(rows));
}

function groupCard({ tone, lead, why, tools }: ToolGroup): HTMLElement {
  const shown = firstOf(tools, tone === "fail" ? FIRST_TOOLS.harmful : FIRST_TOOLS.other, ({ name, id }) =>
    id ? link({ case: id }, name) : h("span", {}, name),
  );
  return h(
    "div",
    { class: `card ${tone}` },
    h("p", {}, h("strong", { class: "toned" }, lead), " ", why),
    h("p", { class: "links" }, shown),
  );
}
