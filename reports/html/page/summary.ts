import { counted } from "../../plain-text.ts";
import type { Status } from "../../results.ts";
import type { CauseView, RunView } from "../page-data.ts";
import { WORST_FIRST } from "../severity.ts";
import { auditSummary } from "./audit.ts";
import { type Child, facts, firstOf, h, number, table } from "./dom.ts";
import { filterTerm } from "./filter.ts";
import { findingCard } from "./finding.ts";
import { link } from "./place.ts";

const FIRST_CARDS = 25;
const FIRST_CASES = 4;

/** What went wrong, by cause and with the worst first, and then what the run was. */
export function summaryView({ causes, stale, reasons, suites, about, audit }: RunView): Child {
  const causeCard = ({ finding, ids }: CauseView) => findingCard(finding, ["cases", caseLinks(ids)]);
  const reasonCard =
    (status: Status) =>
    ({ reason, ids }: { reason: string; ids: string[] }) =>
      h("div", { class: `card ${status}` }, h("p", {}, reason), facts([["cases", caseLinks(ids)]]));
  const problems = [
    section("Failures", causes.must, causeCard),
    section("Stale baseline", stale, (entry) => h("p", { class: "card fail" }, entry)),
    section("Untested", reasons.untested, reasonCard("untested")),
    section("Inconclusive", reasons.inconclusive, reasonCard("inconclusive")),
    section("Warnings", causes.should, causeCard),
    section("Known failures", causes.known, causeCard),
    section("Skipped", reasons.skip, reasonCard("skip")),
  ];
  const answers = audit && auditSummary(audit);
  return [
    (answers || problems.some(Boolean)) && h("div", { class: "problems" }, answers ?? problems),
    h("aside", {}, h("h2", {}, "Suites"), suiteTable(suites), h("h2", {}, "This run"), aboutTheRun(about)),
  ];
}

function section<Item>(title: string, items: Item[], render: (item: Item) => Child): Child {
  const heading = h("h2", {}, title, " ", h("span", { class: "quiet" }, counted(items.length, "cause")));
  return items.length > 0 && h("section", {}, heading, firstOf(items, FIRST_CARDS, render));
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
