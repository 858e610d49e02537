import { counted } from "../../plain-text.ts";
import type { Row, Sender, Timeline } from "../page-data.ts";
import { type Child, folded, h } from "./dom.ts";
import { storedLink } from "./place.ts";

const OPEN_ROWS = 60;
const CONTEXT_ROWS = 3;
const LANES = ["client", "server", "backend"];
/** These are the client's own ways to a backend, so they share its lane. */
const SENDERS: string[] = ["shell", "agent"] satisfies Sender[];

interface Focus {
  /** The lines that findings point to, each with the part that matters. */
  cited: Map<number, string>;
  /** Where a log is shared, the lines that belong to this case. */
  own: number[] | undefined;
}

/** A sequence diagram with a row for each event. The start-up and the bulk of a long case are folded away. */
export function timelineView(timeline: Timeline, { cited, own }: Focus): Child {
  const { rows, firstLine, lastLine, caseLine = firstLine } = timeline;
  if (rows.length === 0) {
    return h("p", { class: "quiet" }, `The page is full. See lines ${firstLine} to ${lastLine} of the log.`);
  }
  const start = Math.max(
    rows.findIndex(({ line }) => line >= caseLine),
    0,
  );
  const zero = rows[start]?.ms ?? 0;
  const namesBackends = new Set(rows.flatMap(({ between = [] }) => between).filter(isBackend)).size > 1;
  const inFocus = rows.map(({ line }) => cited.has(line) || own?.includes(line) === true);
  const isInOutline = (index: number) =>
    index < start + OPEN_ROWS ||
    index >= rows.length - CONTEXT_ROWS ||
    inFocus.slice(Math.max(index - CONTEXT_ROWS, start), index + CONTEXT_ROWS + 1).includes(true);
  const isOpen = (index: number) => inFocus[index] === true || (!own && index >= start && isInOutline(index));

  const stretches: { open: boolean; first: number; rows: Row[] }[] = [];
  for (const [index, row] of rows.entries()) {
    if (stretches.at(-1)?.open !== isOpen(index)) stretches.push({ open: isOpen(index), first: index, rows: [] });
    stretches.at(-1)?.rows.push(row);
  }
  const body = stretches.map((stretch) => {
    const draw = () =>
      stretch.rows.map((row, offset) => {
        const missing = row.line - (rows[stretch.first + offset - 1]?.line ?? firstLine - 1) - 1;
        return [
          missing > 0 && h("p", { class: "gap" }, `${counted(missing, "line")} only in the log`),
          rowView(row, { zero, excerpt: cited.get(row.line), namesBackends }),
        ];
      });
    const what = stretch.first + stretch.rows.length <= start ? "start-up line" : own ? "other line" : "more line";
    return stretch.open ? draw() : folded(counted(stretch.rows.length, what), draw);
  });
  const lanes = h("span", { class: "lane-names" }, ...LANES.map((lane) => h("span", {}, lane)));
  const head = h("div", { class: "row head" }, h("span", {}, "line"), h("span", {}, "ms"), lanes);
  return h("div", { class: "timeline" }, head, body);
}

function rowView(
  row: Row,
  options: { zero: number; excerpt: string | undefined; namesBackends: boolean },
): HTMLElement {
  const { line, ms, between, text, size, stored, failed, violations = [] } = row;
  const { excerpt } = options;
  const isCited = excerpt !== undefined;
  // The beginning of a long message may end before what the finding is about.
  const gist = ((size || stored) && excerpt?.replace(/^.*? → .*? {2}/, "")) || text;
  const backend = options.namesBackends && between?.find(isBackend);
  const sender = between && SENDERS.includes(between[0]) && between[0];
  const headline = [sender && h("b", {}, `from the ${sender} `), backend && h("b", {}, `${backend} `), gist];
  const rest = () => (stored ? storedLink(stored) : size && h("p", { class: "quiet" }, `The log has all ${size}.`));
  const whole = () => [h("pre", {}, text), rest()];
  const classes = ["row", !between && "mark", failed && "failed", isCited && "cited"];
  return h(
    "div",
    { class: classes.filter(Boolean).join(" ") },
    h("span", {}, String(line)),
    h("span", {}, (ms - options.zero).toFixed(1)),
    h("span", { class: "lanes" }, between && arrow(between)),
    h(
      "div",
      { class: "event" },
      // A marked row is the evidence, so it is never cut to one line.
      isCited || !(between || size) ? [h("div", {}, headline), rest()] : folded(headline, whole),
      violations.map((violation) => h("p", { class: "violation" }, violation)),
    ),
  );
}

function arrow([from, to]: [string, string]): HTMLElement {
  const [tail, tip] = [laneOf(from), laneOf(to)];
  const label = `${from} to ${to}`;
  const made = h("span", {
    class: `arrow ${tip > tail ? "right" : "left"}`,
    role: "img",
    title: label,
    "aria-label": label,
  });
  made.style.gridColumn = `${Math.min(tail, tip) + 1} / ${Math.max(tail, tip) + 1}`;
  return made;
}

function laneOf(party: string): number {
  return party === "client" || SENDERS.includes(party) ? 0 : party === "server" ? 1 : 2;
}

function isBackend(party: string): boolean {
  return laneOf(party) === 2;
}
