import { rerunCommand } from "../../failure-text.ts";
import type { Attempt, CaseView, RunView, Timeline } from "../page-data.ts";
import { commandView } from "./command.ts";
import { badge, breakable, type Child, facts, firstOf, folded, h, number } from "./dom.ts";
import { fileView } from "./file.ts";
import { findingCard } from "./finding.ts";
import { fileLink, link } from "./place.ts";
import { timelineView } from "./timeline.ts";

const FIRST_FINDINGS = 10;
const HELD = "The call did not arrive. The folded lines are of other calls.";
const NO_LINES = "No line on this page is known to be of this call.";
/** An audit's verdict on a call can rest on a run with other settings than the user's. */
const CONDITIONS: Partial<Record<NonNullable<Attempt["role"]>, string>> = {
  "audit-empty": " with empty settings",
  "audit-allow-all": " with the agent's allow-all",
};

export function caseDetail({ about, timelines }: RunView, result: CaseView): Child {
  const { id, status, title, reason, skipCause, findings, attempt, agent, guard, cost, ms, log } = result;
  const [own, control] = [timelines[result.timeline ?? -1], timelines[result.controlTimeline ?? -1]];
  const cited = new Map(
    findings.toReversed().flatMap(({ logLines }) => logLines.map(({ line, text }) => [line, text])),
  );
  const isAbsent = attempt?.lines?.length === 0 && cited.size === 0;
  const controlView = (timeline: Timeline) => [
    h("p", {}, fileLink(timeline.log)),
    timelineView(timeline, { cited: new Map(), own: attempt?.controlLines }),
  ];
  return [
    h(
      "h2",
      {},
      badge({ word: status, tone: status }),
      " ",
      link({ case: id }, h("span", { class: "case-id" }, breakable(id))),
    ),
    title && h("p", { class: "quiet" }, title),
    reason && h("p", { class: `card ${status}` }, `Why: ${reason}`),
    firstOf(findings, FIRST_FINDINGS, (finding) => findingCard(finding)),
    facts([
      ["rerun", h("div", { class: "rerun" }, commandView(rerunCommand(about, id)))],
      ["attempted", attempt?.calls && h("code", {}, attempt.calls)],
      ["cites", result.cites && lines(result.cites)],
      ["skipped for", skipCause && `the ${skipCause}`],
      ["guard", guard && guard.outcome + (guard.hidden ? ", and the model was not offered the tool" : "")],
      ["agent", agent && `${agent.name} ${agent.version ?? ""}, ${number(agent.ms)} ms`],
      [
        "catalog",
        cost && `${number(cost.tools)} tools, ${number(cost.bytes)} bytes, about ${number(cost.tokens)} tokens`,
      ],
      ["over caps", cost?.overCaps.join("; ")],
      ["time", ms !== undefined && `${number(ms)} ms`],
      ["stderr", result.stderr && lines(result.stderr.split("\n"))],
      ["log", log ? fileLink(log) : undefined],
    ]),
    result.shrunk && [h("h3", {}, "As a case of its own"), fileView(result.shrunk)],
    own && [
      h("h3", {}, `Timeline${(attempt?.role && CONDITIONS[attempt.role]) ?? ""}`),
      isAbsent && h("p", {}, guard?.outcome === "held" ? HELD : NO_LINES),
      timelineView(own, { cited, own: attempt?.lines }),
    ],
    // Only the control shows what a held call would have done.
    control && folded("The control run, with no guard", () => controlView(control), { open: isAbsent }),
  ];
}

function lines(texts: string[]): Child {
  return texts.map((text) => h("pre", {}, text));
}
