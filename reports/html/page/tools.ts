import { counted } from "../../plain-text.ts";
import { PROOFS, type Proof } from "../../statuses.ts";
import type { Coverage, ToolView } from "../page-data.ts";
import { badge, type Child, facts, folded, h, number, table } from "./dom.ts";
import { filterTerm } from "./filter.ts";
import { link } from "./place.ts";

const COLUMNS: Record<Proof, [heading: string, meaning: string]> = {
  success: ["works", "A call came back as a success."],
  arguments: ["sends", "Its arguments arrived as they were given."],
  failure: ["errors", "Each failure behind it was visible in its result."],
  whole: ["whole", "Its results lost nothing."],
  once: ["once", "No request came twice."],
};

/** A row for each listed tool, and a column for each thing that a run can show of it. */
export function toolsView({ brief, tools }: Coverage): Child {
  const head = PROOFS.map((proof) => {
    const { length } = tools.filter(({ shown }) => shown.includes(proof));
    return [COLUMNS[proof][0], " ", h("small", {}, number(length))];
  });
  return [
    h("h2", {}, brief),
    h("p", { class: "quiet" }, "yes: this run showed it. no: a finding says otherwise. –: this run did not show it."),
    folded("What the columns mean", () => facts(Object.values(COLUMNS))),
    table("coverage", ["tool", ...head, "cases"], tools.map(rowOf)),
  ];
}

function rowOf({ name, called, shown, disproved, cases, faults }: ToolView): Child[] {
  const about = filterTerm("about", name);
  const cells = PROOFS.map((proof) => {
    const against = disproved[proof];
    if (against) return link({ q: about, case: against.id }, badge({ word: "no", tone: against.tone }));
    return shown.includes(proof) ? h("span", { class: "toned pass" }, "yes") : h("span", { class: "quiet" }, "–");
  });
  const notes = [
    !called && badge({ word: "not called", tone: "untested" }),
    called && cases === 0 && h("span", { class: "quiet" }, "called only to set the server up"),
    cases > 0 && link({ q: filterTerm("tool", name) }, counted(cases, "case")),
    faults && link({ q: about }, badge({ word: `${number(faults.cases)} with findings`, tone: faults.tone })),
  ];
  return [name, ...cells, h("div", { class: "links" }, notes)];
}
