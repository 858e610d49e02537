import { counted, printable } from "../../plain-text.ts";
import type { Verdict } from "../page-data.ts";

const MOST_AT_A_PRESS = 300;

export type Child = Node | string | false | undefined | Child[];
type Attributes = Record<string, string | number | boolean | undefined>;

/** An element. A string can only become a text node, in which nothing is invisible or reorders the line. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag: keyof SVGElementTagNameMap, attributes: Attributes, ...children: Child[]): SVGElement {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function setChildren(parent: Element, ...children: Child[]): void {
  parent.replaceChildren();
  append(parent, children);
}

function filled<Made extends Element>(element: Made, attributes: Attributes, children: Child[]): Made {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, printable(String(value)));
  }
  append(element, children);
  return element;
}

function append(parent: Element, child: Child): void {
  if (Array.isArray(child)) for (const each of child) append(parent, each);
  else if (child) parent.append(child instanceof Node ? child : printable(String(child)));
}

export function badge({ word, tone }: Verdict): HTMLElement {
  return h("span", { class: `badge ${tone}` }, word);
}

/** A name like a path, whose line may end after a slash or an underscore and not just anywhere. */
export function breakable(name: string): Child {
  return name.split(/(?<=[/_])/).map((part) => [part, h("wbr")]);
}

/** Rows with no value are left out. */
export function facts(rows: [label: string, value: Child][]): HTMLElement {
  return h(
    "dl",
    {},
    rows.map(([label, value]) => Boolean(value) && [h("dt", {}, label), h("dd", {}, value)]),
  );
}

/** A table that scrolls by itself in a narrow window. The first cell of each row names it. */
export function table(className: string, head: Child[], rows: Child[][]): HTMLElement {
  const heading = (scope: string, cell: Child) => h("th", { scope }, cell);
  const top = head.map((cell) => heading("col", cell));
  // The label serves a layout that has no room for a row of headings.
  const cellOf = (cell: Child, column: number) => h("td", { "data-label": top[column + 1]?.textContent ?? "" }, cell);
  const body = rows.map(([name, ...cells]) => h("tr", {}, heading("row", name), cells.map(cellOf)));
  const made = h("table", { class: className }, h("thead", {}, h("tr", {}, top)), h("tbody", {}, body));
  return h("div", { class: "scrolls" }, made);
}

/** Its content is made only when it is first opened. */
export function folded(summary: Child, content: () => Child, { open = false } = {}): HTMLDetailsElement {
  const details = h("details", { open }, h("summary", {}, summary), open && content());
  if (!open) details.addEventListener("toggle", () => append(details, content()), { once: true });
  return details;
}

/** The first items, and a button that shows more. Only a very long list takes more than one press. */
export function firstOf<Item>(
  items: readonly Item[],
  most: number,
  render: (item: Item) => Child,
  noun?: string,
): Child {
  const rest = items.slice(most);
  const shown = items.slice(0, most).map(render);
  if (rest.length === 0) return shown;
  const button = h(
    "button",
    { type: "button", class: "more" },
    noun ? counted(rest.length, `more ${noun}`) : `${number(rest.length)} more`,
  );
  const place = h("div", { class: "contents" }, button);
  button.addEventListener("click", () => {
    setChildren(place, firstOf(rest, MOST_AT_A_PRESS, render, noun));
    // The button is gone, and the keyboard has to go on from where it was.
    const first = place.querySelector<HTMLElement>("a, button, summary") ?? (place.firstElementChild as HTMLElement);
    if (first.tabIndex < 0) first.tabIndex = -1;
    first.focus();
  });
  return [shown, place];
}

export function number(value: number): string {
  return value.toLocaleString("en-US", { maximumFractionDigits: 1 });
}
