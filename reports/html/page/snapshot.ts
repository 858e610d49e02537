import { counted } from "../../plain-text.ts";
import type { Change, SnapshotChanges } from "../page-data.ts";
import { commandView } from "./command.ts";
import { badge, type Child, facts, firstOf, h } from "./dom.ts";
import { link } from "./place.ts";

const FIRST_CHANGES = 100;
const WORDS: Record<string, [title: string, text: string]> = {
  "snapshot.kept": [
    "Lost or changed",
    "Mend the server, or accept these. The command accepts every change, also one that a narrowed run did not look for.",
  ],
  "snapshot.current": ["Added", "Nothing would notice the loss of these until the snapshot holds them."],
};

export function snapshotView(all: SnapshotChanges[]): Child {
  return all.map(({ check, command, changes }) => {
    const [title, text] = WORDS[check] ?? [check];
    return h(
      "section",
      {},
      h("h2", {}, title, " ", h("span", { class: "quiet" }, counted(changes.length, "difference"))),
      h("p", {}, text),
      facts([["accept with", command && commandView(command)]]),
      changeList(changes, FIRST_CHANGES, ({ id, part, name, tone }) => [
        link({ case: id }, name),
        // One tool may have changed in several parts.
        h("span", { class: "quiet" }, ` in ${part} `),
        badge({ word: tone, tone }),
      ]),
    );
  });
}

export function changeList<Item extends Change>(
  changes: Item[],
  most: number,
  nameOf = ({ name }: Item): Child => name,
): HTMLElement {
  const side = (word: string, text: string) => h("div", {}, h("small", {}, word), " ", h("code", {}, text));
  const rows = firstOf(changes, most, (change) =>
    h(
      "div",
      { class: "change" },
      h("div", {}, nameOf(change)),
      side("before", change.before),
      side("after", change.after),
    ),
  );
  return h("div", { class: "changes" }, rows);
}
