import type { CaseView, RunView } from "../page-data.ts";
import { caseDetail } from "./case-detail.ts";
import { badge, type Child, facts, folded, h, number, setChildren } from "./dom.ts";
import { FILTER_HELP, filterCases, type Hint, hintsFor } from "./filter.ts";
import { hrefOf, link, type Place, replacePlace } from "./place.ts";
import { keeper } from "./return.ts";

/** Only one page of the list is ever in the document, which keeps it quick with any number of cases. */
const PAGE_SIZE = 100;
const KEPT_CASES = 20;

/** The filter, the list of cases, and the open case beside it. */
export class CaseBrowser {
  readonly element: HTMLElement;
  readonly #run: RunView;
  readonly #filter = h("input", {
    type: "search",
    "aria-label": "Filter",
    placeholder: "Filter  /",
  });
  readonly #count = h("output");
  readonly #pager = [this.#pageButton("Previous page", "‹", -1), this.#pageButton("Next page", "›", 1)] as const;
  readonly #hints = h("div", { class: "hints", "aria-live": "polite" });
  readonly #list = h("ol");
  readonly #detail = h("article", { tabindex: 0, "aria-label": "The open case" });
  readonly #back = h("p", { class: "back" });
  readonly #kept = keeper(KEPT_CASES);
  #place: Place | undefined;
  #matches: CaseView[] = [];
  #page = 0;
  /** The position in `#matches` of the one row that is a tab stop. */
  #cursor = 0;

  constructor(run: RunView) {
    this.#run = run;
    const tools = h("div", { class: "toolbar" }, this.#filter, h("div", {}, this.#count, ...this.#pager));
    const help = h(
      "div",
      { class: "help" },
      folded("Filters and keys", () => [filterHelp(), keysHelp()]),
    );
    this.element = h("div", { class: "browser" }, h("section", {}, tools, help, this.#hints, this.#list), this.#detail);
    this.#filter.addEventListener("input", () => replacePlace({ view: "cases", q: this.#filter.value }));
    this.element.addEventListener("keydown", (event) => this.#onKey(event));
  }

  show(place: Place): void {
    const { q = "", case: id } = place;
    const cameFromList = this.#list.contains(document.activeElement);
    const before = this.#place;
    const isClosing = id === undefined && this.#detail.contains(document.activeElement);
    this.#place = place;
    if (this.#filter.value !== q) this.#filter.value = q;
    this.#matches = filterCases(this.#run, q);
    setChildren(this.#hints, hintsFor(this.#run, q).map(hintView));
    const position = this.#matches.findIndex((result) => result.id === (id ?? before?.case));
    const asked = Number.parseInt(place.page ?? "", 10) - 1;
    const page = asked >= 0 ? asked : id === undefined ? 0 : Math.floor(position / PAGE_SIZE);
    const row = this.#showPage(Math.max(Math.min(page, Math.ceil(this.#matches.length / PAGE_SIZE) - 1), 0), position);

    this.element.classList.toggle("open", id !== undefined);
    setChildren(this.#back, id !== undefined && link(this.#listPlace(), "‹ Cases"));
    if (!before || before.case !== id) {
      setChildren(
        this.#detail,
        id === undefined
          ? h("div", { class: "quiet" }, h("p", {}, "Choose a case. The worst come first."), keysHelp())
          : [this.#back, this.#kept(id, () => h("div", {}, this.#detailOf(id)))],
      );
      this.#detail.scrollTop = 0;
    }
    row?.scrollIntoView({ block: "nearest" });
    const isLost = document.activeElement === document.body || document.activeElement?.matches(":disabled");
    if (cameFromList || isClosing || isLost) (row?.checkVisibility() ? row : this.#detail).focus();
  }

  /** With no case open on this page of the list, it opens the one that Tab would stop at. */
  move(step: 1 | -1): void {
    const isOpen = this.#matches[this.#cursor]?.id === this.#place?.case;
    const next = this.#matches[this.#cursor + (isOpen ? step : 0)];
    if (next) replacePlace({ q: this.#place?.q, case: next.id });
  }

  focusFilter(): void {
    this.#filter.focus();
    this.#filter.select();
  }

  #onKey(event: KeyboardEvent): void {
    const { key, target } = event;
    const inList = target instanceof Node && this.#list.contains(target);
    if (target === this.#filter && (key === "Enter" || key === "ArrowDown")) {
      this.#filter.blur();
      replacePlace({ view: "cases", q: this.#place?.q, case: this.#matches[0]?.id });
    } else if (inList && (key === "ArrowDown" || key === "ArrowUp")) this.move(key === "ArrowDown" ? 1 : -1);
    else if (key === "Escape" && target !== this.#filter) replacePlace(this.#listPlace());
    else return;
    event.preventDefault();
  }

  /** Returns the list's one tab stop: the row at `position`, or else the first. So Tab goes on to the open case. */
  #showPage(page: number, position: number): HTMLElement | undefined {
    this.#page = page;
    const { length } = this.#matches;
    const [first, end] = [page * PAGE_SIZE, Math.min((page + 1) * PAGE_SIZE, length)];
    this.#cursor = position >= first && position < end ? position : first;
    const rows = this.#matches.slice(first, end).map(({ id, status }, offset) => {
      const row = link({ q: this.#place?.q, case: id }, badge({ word: status, tone: status }), h("span", {}, id));
      row.ariaCurrent = id === this.#place?.case ? "true" : null;
      row.tabIndex = first + offset === this.#cursor ? 0 : -1;
      return row;
    });
    setChildren(
      this.#list,
      rows.map((row) => h("li", {}, row)),
    );
    this.#count.value = length > 0 ? `${number(first + 1)}–${number(end)} of ${number(length)}` : "No case fits";
    this.#pager[0].disabled = first === 0;
    this.#pager[1].disabled = end === length;
    return rows[this.#cursor - first];
  }

  #pageButton(label: string, sign: string, step: number): HTMLButtonElement {
    const button = h("button", { type: "button", "aria-label": label }, sign);
    button.addEventListener("click", () => {
      location.hash = hrefOf({ ...this.#place, view: "cases", page: String(this.#page + step + 1) });
    });
    return button;
  }

  #detailOf(id: string): Child {
    const result = this.#run.cases.find((each) => each.id === id);
    return result ? caseDetail(this.#run, result) : h("p", {}, `This run has no case ${id}.`);
  }

  /** The list as it is now, with no case open. */
  #listPlace(): Place {
    return { view: "cases", q: this.#place?.q, page: this.#page > 0 ? String(this.#page + 1) : undefined };
  }
}

function hintView({ text, tries }: Hint): HTMLElement {
  const links = tries.map(({ label, q }) => link({ view: "cases", q }, label));
  return h("p", { class: "links" }, h("span", {}, text, tries.length > 0 && " Try:"), links);
}

function filterHelp(): Child {
  return FILTER_HELP.map(([example, keeps]) => h("div", {}, h("code", {}, example), ` keeps the cases ${keeps}`));
}

function keysHelp(): Child {
  const key = (name: string) => h("kbd", {}, name);
  return facts([
    ["move", [key("j"), " ", key("k"), ", or the arrow keys in the list"]],
    ["read", [key("Tab"), " goes from the list to the open case"]],
    ["copy", [key("c"), " copies its rerun command"]],
    ["close", key("Esc")],
    ["filter", key("/")],
  ]);
}
