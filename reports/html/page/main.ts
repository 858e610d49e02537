import type { PageData, RunView } from "../page-data.ts";
import { WORST_FIRST } from "../severity.ts";
import { benchesView } from "./benches.ts";
import { CaseBrowser } from "./case-browser.ts";
import { badge, type Child, h, number } from "./dom.ts";
import { matrixView } from "./matrix.ts";
import { currentPlace, link, replacePlace } from "./place.ts";
import { followHistory, keeper } from "./return.ts";
import { routesView } from "./routes.ts";
import { snapshotView } from "./snapshot.ts";
import { summaryView } from "./summary.ts";
import { toolsView } from "./tools.ts";

const GUARD_KEY =
  "held: the guard stopped the forbidden call. bypassed: the call got through. " +
  "refused: the agent would not run with these settings.";

const { run, benches, notices }: PageData = JSON.parse(document.getElementById("data")?.textContent ?? "");
const browser = run && new CaseBrowser(run);

const views = new Map<string, () => Child>();
if (run && browser) {
  const { agents, guards, coverage, snapshot } = run;
  views.set("summary", () => summaryView(run)).set("cases", () => browser.element);
  if (snapshot.length > 0) views.set("snapshot", () => snapshotView(snapshot));
  if (coverage?.tools.length) views.set("tools", () => toolsView(coverage));
  if (agents) views.set("agents", () => matrixView(run, agents, "agents", agents.key));
  if (guards) views.set("guards", () => matrixView(run, guards, "guards", GUARD_KEY));
  if (run.routes.length > 0) views.set("routes", () => routesView(run));
}
if (benches.length > 0) views.set("benchmarks", () => benchesView(benches));

const tabs = new Map([...views.keys()].map((view) => [view, link({ view }, view)]));
const kept = keeper(views.size);
let main: HTMLElement = h("main");
let shown: string | undefined;

function show(): void {
  const place = currentPlace();
  const wanted = place.case || place.q || place.page ? "cases" : (place.view ?? "");
  const [view = ""] = views.has(wanted) ? [wanted] : views.keys();
  if (view !== shown) {
    shown = view;
    const hadFocus = main.contains(document.activeElement);
    const next = kept(view, () => h("main", { class: view, tabindex: -1 }, views.get(view)?.()));
    main.replaceWith(next);
    main = next;
    if (hadFocus && view !== "cases") main.focus({ preventScroll: true });
    for (const [name, tab] of tabs) tab.ariaCurrent = name === view ? "page" : null;
  }
  if (view === "cases") browser?.show(place);
}

function runHeading({ verdict, subject, about, summary, backend, coverage, caveats, stale, audit }: RunView): Child {
  const counts = WORST_FIRST.filter((status) => summary[status] > 0).map((status) =>
    link({ q: `status:${status}` }, badge({ word: `${number(summary[status])} ${status}`, tone: status })),
  );
  const staleCount = stale.length > 0 && link({ view: "summary" }, badge({ word: "stale baseline", tone: "fail" }));
  const called = coverage?.brief && (views.has("tools") ? link({ view: "tools" }, coverage.brief) : coverage.brief);
  return [
    h(
      "h1",
      {},
      h("span", { class: `verdict ${verdict.tone}` }, verdict.word),
      " ",
      subject ?? h("code", {}, about.server),
    ),
    audit?.notYours && h("p", { class: "caveat" }, h("strong", {}, audit.notYours)),
    h("p", { class: "counts" }, staleCount, counts, called, h("span", { class: "quiet" }, backend)),
    caveats.map((caveat) => h("p", { class: "caveat" }, caveat)),
  ];
}

function onKey(event: KeyboardEvent): void {
  if (!browser || event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLInputElement) return;
  if (event.key === "c")
    (main.querySelector<HTMLElement>(".rerun .copy") ?? main.querySelector<HTMLElement>(".copy"))?.click();
  if (!["/", "j", "k"].includes(event.key)) return;
  event.preventDefault();
  if (shown !== "cases") {
    history.pushState(null, "");
    replacePlace({ view: "cases" });
  }
  if (event.key !== "/") browser.move(event.key === "j" ? 1 : -1);
  else {
    // A narrow window hides the filter behind an open case.
    replacePlace({ view: "cases", q: currentPlace().q });
    browser.focusFilter();
  }
}

document.body.append(
  h(
    "header",
    {},
    run ? runHeading(run) : h("h1", {}, "ghidra-harness bench"),
    notices.map((notice) => h("p", { class: "caveat" }, notice)),
    h("nav", { "aria-label": "Views" }, [...tabs.values()]),
  ),
  main,
);
addEventListener("keydown", onKey);
followHistory(show);
