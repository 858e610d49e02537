import { counted } from "../../plain-text.ts";
import type { Status } from "../../results.ts";
import type { CauseView, RunView, Scene } from "../page-data.ts";
import { WORST_FIRST } from "../severity.ts";
import { auditSummary } from "./audit.ts";
import { type Child, facts, firstOf, h, number, table } from "./dom.ts";
import { filterTerm } from "./filter.ts";
import { card, particularRows } from "./finding.ts";
import { fileLink, link } from "./place.ts";

const FIRST_CARDS = 25;
const FIRST_SCENES = 2;
const FIRST_CASES = 4;

/** What went wrong, by cause and with the worst first, and then what the run was. */
export function summaryView({ causes, stale, reasons, suites, about, audit, coverage, cases }: RunView): Child {
  const shrunk = new Map(cases.flatMap(({ id, shrunk }) => (shrunk ? [[id, shrunk.path]] : [])));
  const causeCard = ({ finding, scenes }: CauseView) => {
    const files = scenes.flatMap(({ ids }) => ids.flatMap((id) => shrunk.get(id) ?? []));
    const links = files.length > 0 && h("div", { class: "links" }, [...new Set(files)].map(fileLink));
    return card(finding, firstOf(scenes, FIRST_SCENES, sceneView, "setup"), ["shrunk", links]);
  };
  const byHarm = (title: string, all: CauseView[]) =>
    section(title, all, causeCard, counted(all.length, "cause") + (all.length > 1 ? ", the most harmful first" : ""));
  const byReason = (title: string, status: Status & keyof RunView["reasons"]) =>
    section(
      title,
      reasons[status],
      ({ reason, ids }) =>
        h("div", { class: `card ${status}` }, h("p", {}, reason), facts([["cases", caseLinks(ids)]])),
      counted(reasons[status].length, "reason"),
    );
  const problems = [
    byHarm("Failures", causes.must),
    section("Stale baseline", stale, (entry) => h("p", { class: "card fail" }, entry), number(stale.length)),
    byReason("Untested", "untested"),
    byReason("Inconclusive", "inconclusive"),
    byHarm("Warnings", causes.should),
    byHarm("Known failures", causes.known),
    byReason("Skipped", "skip"),
  ];
  const answers = audit && auditSummary(audit);
  return [
    (answers || problems.some(Boolean)) && h("div", { class: "problems" }, answers ?? problems),
    h(
      "aside",
      {},
      [h("h2", {}, "Suites"), suiteTable(suites)],
      coverage && [h("h2", {}, "Coverage"), h("p", {}, coverage.text)],
      [h("h2", {}, "This run"), aboutTheRun(about)],
    ),
  ];
}

function section<Item>(title: string, items: Item[], render: (item: Item) => Child, extent: string): Child {
  const heading = h("h2", {}, title, " ", h("span", { class: "quiet" }, extent));
  return items.length > 0 && h("section", {}, heading, firstOf(items, FIRST_CARDS, render));
}

function sceneView(scene: Scene): HTMLElement {
  const { title, ids, varies } = scene;
  const note = varies && h("div", { class: "quiet" }, "The values above are those of the first.");
  return h(
    "div",
    { class: "scene" },
    facts([["case", title], ...particularRows(scene), ["in", [caseLinks(ids), note]]]),
  );
}

function caseLinks(ids: string[]): HTMLElement {
  return h(
    "div",
    { class: "links" },
    firstOf(ids, FIRST_CASES, (id) => link({ case: id }, id)),
  );
}

function suiteTable(suites: RunView["suites"]): HTMLElement {
  const statuses = WORST_FIRST.filter((status) => suites.some(({ summary }) => summary[status] > 0));
  const rows = suites.map(({ name, summary }) => [
    link({ q: filterTerm("suite", name) }, name),
    ...statuses.map(
      (status) =>
        summary[status] > 0 &&
        link(
          { q: `${filterTerm("suite", name)} status:${status}` },
          h("span", { class: `toned ${status}` }, number(summary[status])),
        ),
    ),
  ]);
  return table("figures", ["suite", ...statuses], rows);
}

/** Every field, so that whatever the results come to say about a run is shown. */
function aboutTheRun({ rerun: _, ...fields }: RunView["about"]): HTMLElement {
  const shown = (value: unknown): Child => {
    if (Array.isArray(value)) return value.length > 0 && value.map((item) => h("div", {}, shown(item)));
    if (typeof value === "object" && value !== null) {
      return Object.entries(value).map(([name, each]) => h("div", {}, `${name}: `, shown(each)));
    }
    return typeof value === "string" ? value : JSON.stringify(value);
  };
  return facts(Object.entries(fields).map(([name, value]) => [name, shown(value)]));
}
