import { groupBy } from "../../../cases/format/io/lists.ts";
import type { RouteView, RunView } from "../page-data.ts";
import { badge, type Child, firstOf, h, number } from "./dom.ts";
import { filterTerm } from "./filter.ts";
import { link, type Place } from "./place.ts";

const FIRST_ROUTES = 60;
const KEY =
  "A request that the server sent by itself counts, and one in a guard's probe does not. " +
  "An underlined route leads to its cases.";
const STATES = [
  { word: "with only invalid requests", tone: "fail" },
  { word: "not reached", tone: "skip" },
  { word: "with some invalid requests", tone: "warn" },
  { word: "reached", tone: "pass" },
] as const;

function stateOf({ requests, invalid }: RouteView): 0 | 1 | 2 | 3 {
  return requests === 0 ? 1 : invalid === requests ? 0 : invalid > 0 ? 2 : 3;
}

/** The contract's routes by category, with the gaps first. */
export function routesView({ routes, cases, timelines }: RunView): Child {
  const inCases = new Set(cases.flatMap(({ timeline = -1 }) => timelines[timeline]?.routes ?? []));
  const ids = new Set(cases.map(({ id }) => id));
  // A route that no case reached may have a case that says why.
  const placeOf = ({ path }: RouteView): Place | undefined =>
    inCases.has(path)
      ? { q: filterTerm("route", path) }
      : ids.has(`routing${path}`)
        ? { case: `routing${path}` }
        : undefined;
  const covered = (some: RouteView[]) =>
    `${number(some.filter(({ requests, invalid }) => requests > invalid).length)} of ${number(some.length)}`;
  const legend = STATES.map(({ word, tone }, state) => {
    const count = routes.filter((route) => stateOf(route) === state).length;
    return count > 0 && badge({ word: `${number(count)} ${word}`, tone });
  });
  const gapsFirst = routes.toSorted((a, b) => stateOf(a) - stateOf(b));
  return [
    h("h2", {}, `${covered(routes)} routes got a valid request`),
    h("p", { class: "counts" }, legend),
    h("p", { class: "quiet" }, KEY),
    firstOf([...groupBy(gapsFirst, ({ category }) => category)], FIRST_ROUTES, ([category, members]) => [
      h("h3", {}, category, " ", h("span", { class: "quiet" }, covered(members))),
      h(
        "div",
        { class: "links routes" },
        firstOf(members, FIRST_ROUTES, (route) => routeLink(route, placeOf(route))),
      ),
    ]),
  ];
}

function routeLink(route: RouteView, place: Place | undefined): HTMLElement {
  const { path, effect, requests, invalid } = route;
  const count = invalid > 0 ? `${number(invalid)} of ${number(requests)} invalid` : `×${number(requests)}`;
  const word = `${path} ${effect === "read" ? "" : `(${effect}) `}${count}`;
  const label = badge({ word, tone: STATES[stateOf(route)].tone });
  return place ? link(place, label) : label;
}
