import fc from "fast-check";
import { groupBy } from "../../cases/format/io/lists.ts";

/** Names that every object seems to have, and values at the edges of their types. */
const AWKWARD = [
  "",
  "__proto__",
  "constructor",
  "toString",
  "/",
  "(",
  `\${x}`,
  "{{x}}",
  "\0",
  0,
  -1,
  1.5,
  1e21,
  null,
  [],
  {},
];

const anyValue = fc.oneof(fc.constantFrom(...AWKWARD, [null], [[]], { toString: 1 }), fc.jsonValue({ maxDepth: 2 }));

function pathsIn(value, path = []) {
  const children = typeof value === "object" && value !== null ? Object.entries(value) : [];
  return [path, ...children.flatMap(([key, child]) => pathsIn(child, [...path, key]))];
}

function edited(value, [key, ...rest], edit) {
  if (key === undefined) return edit.value;
  const entries = Object.entries(value).flatMap(([name, child]) => {
    if (name !== key) return [[name, child]];
    if (rest.length > 0 || edit.kind === "replace") return [[name, edited(child, rest, edit)]];
    return edit.kind === "rename" ? [[edit.name, child]] : [];
  });
  return Array.isArray(value) ? entries.map(([, child]) => child) : Object.fromEntries(entries);
}

/** A copy of a JSON value in which one part, at any depth, is replaced, renamed or removed. */
export function damaged(value) {
  const edit = fc.record({
    kind: fc.constantFrom("replace", "replace", "rename", "remove"),
    name: fc.constantFrom(...AWKWARD.filter((each) => typeof each === "string")),
    value: anyValue,
  });
  // Each depth is as likely as another, though most of the parts are leaves.
  const depths = [...groupBy(pathsIn(value), ({ length }) => length).values()];
  const place = fc.oneof(...depths.map((paths) => fc.constantFrom(...paths)));
  return fc.tuple(place, edit).map(([path, change]) => edited(value, path, change));
}
