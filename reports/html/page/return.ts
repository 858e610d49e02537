// Back and Forward return to a place as it was left. The browser restores the window's own scrolling.

const SCROLLERS = "article, ol, .scrolls";

interface Left {
  focused: Element | null;
  offsets: [scroller: Element, left: number, top: number][];
}

/** Draws the place in the URL, now and whenever it changes. `draw` has to reuse the elements of an earlier visit. */
export function followHistory(draw: () => void): void {
  const left = new Map<number, Left>();
  let entry: number | undefined;
  const arrive = () => {
    const offsets = [...document.querySelectorAll(SCROLLERS)].map((each): Left["offsets"][number] => [
      each,
      each.scrollLeft,
      each.scrollTop,
    ]);
    if (entry !== undefined) left.set(entry, { focused: document.activeElement, offsets });
    const isNew = typeof history.state !== "number";
    if (isNew) history.replaceState(Math.random(), "");
    entry = history.state as number;
    draw();
    if (isNew) scrollTo(0, 0);
    const { focused, offsets: earlier = [] } = left.get(entry) ?? {};
    for (const [scroller, x, y] of earlier) scroller.scrollTo(x, y);
    if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  };
  // Unlike hashchange, it comes before the browser scrolls.
  addEventListener("popstate", arrive);
  arrive();
}

/** Makes an element once, so that its lists stay open. Only the latest few are kept. */
export function keeper(most: number): (key: string, make: () => HTMLElement) => HTMLElement {
  const kept = new Map<string, HTMLElement>();
  return (key, make) => {
    const element = kept.get(key) ?? make();
    kept.delete(key);
    kept.set(key, element);
    if (kept.size > most) kept.delete(kept.keys().next().value as string);
    return element;
  };
}
