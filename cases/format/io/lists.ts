/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key = string>(
  items: Iterable<Item>,
  keyOf: (item: Item) => Key,
): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

/** The first of each set of values that are the same as JSON. */
export function distinct<Item>(items: readonly Item[]): Item[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}

export function without<Item>(items: readonly Item[], others: readonly Item[]): Item[] {
  const unwanted = new Set(others);
  return items.filter((item) => !unwanted.has(item));
}
