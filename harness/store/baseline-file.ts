import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { Document, isMap, isSeq, parseDocument, visit } from "yaml";
import { type AcceptedGap, type Baseline, type BaselineEntry, BaselineSchema } from "../../cases/format/baseline.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import { claimFile } from "../../cases/format/io/outputs.ts";
import { readText, readYamlFile } from "../../cases/format/io/yaml-file.ts";
import { someOf } from "../../reports/plain-text.ts";
import { CHECKS, isOfSetup } from "../judge/checks/all.ts";

type Entry = BaselineEntry | AcceptedGap;

export function readBaseline(file: string): Baseline {
  const { value, locate } = readYamlFile(file, BaselineSchema);
  for (const [index, { check }] of value.known.entries()) {
    const place = locate(["known", index, "check"]);
    if (!CHECKS.has(check)) {
      throw new InputError(`${place}: there is no check ${check}. See "ghidra-harness list --checks".`);
    }
    if (isOfSetup({ check })) {
      throw new InputError(`${place}: ${check} cannot be accepted, as nothing behind it is tested. Remove the entry.`);
    }
  }
  const { format: _, ...baseline } = value;
  return baseline;
}

/** Refuses a file that an update must not replace. One that cannot be read as a baseline says why itself. */
export function claimBaseline(file: string): { write(content: string): void } {
  if (existsSync(file)) readYamlFile(file, BaselineSchema);
  return claimFile("--baseline", file, "a baseline", () => Boolean(readYamlFile(file, BaselineSchema)));
}

/** Edits the file that is there, so that its comments and its order stay. */
export function writeBaseline(file: string, { known, untested = [] }: Baseline): void {
  const output = claimBaseline(file);
  const document = existsSync(file) ? parseDocument(readText(file), { merge: true }) : new Document({ format: 1 });
  writeOutAliases(document);
  updateList(document, "known", known);
  if (untested.length > 0) updateList(document, "untested", untested);
  else document.delete("untested");
  output.write(document.toString({ lineWidth: 120 }));
}

/** A line for each entry that an update adds, drops or changes. */
export function describeChanges(before: Baseline, after: Baseline): string[] {
  const [old, now] = [before, after].map(({ known, untested = [] }) => groupBy<Entry>([...known, ...untested], keyOf));
  const valuesOf = (entries: Entry[] = []): string[] =>
    entries.flatMap((entry) => ("check" in entry && entry.received) || entry.tools || []);
  return [...new Set([...(old?.keys() ?? []), ...(now?.keys() ?? [])])].flatMap((key) => {
    const [was, is] = [old?.get(key), now?.get(key)];
    const [gained, lost] = [
      [is, was],
      [was, is],
    ].map(([one, other]) =>
      someOf(
        valuesOf(one).filter((value) => !valuesOf(other).includes(value)),
        3,
      ),
    );
    if (!was) return `added    ${key}${gained && `: ${gained}`}`;
    if (!is) return `dropped  ${key}`;
    const changes = [gained && `now accepts ${gained}`, lost && `no longer accepts ${lost}`].filter(Boolean);
    return changes.length > 0 ? `changed  ${key}: ${changes.join("; ")}` : [];
  });
}

function keyOf(entry: Entry): string {
  return `${entry.case} [${"check" in entry ? entry.check : "untested"}]`;
}

/** An alias would dangle once the entry with its anchor is gone. */
function writeOutAliases(document: Document): void {
  visit(document, { Alias: (_key, alias) => document.createNode(alias.toJS(document)) });
}

function updateList(document: Document, name: string, entries: Entry[]): void {
  const wanted = groupBy(entries, keyOf);
  const written = document.get(name);
  const list = isSeq(written) ? written : document.createNode([]);
  const kept = list.items.filter(isMap).filter((node) => {
    const before: Record<string, unknown> & Entry = node.toJS(document);
    const entry = wanted.get(keyOf(before))?.shift();
    for (const [key, value] of Object.entries({ tools: undefined, onSomeMachines: undefined, ...entry })) {
      if (value === undefined) node.delete(key);
      else if (!isDeepStrictEqual(before[key], value)) node.set(key, document.createNode(value));
    }
    return entry !== undefined;
  });
  list.items = [...kept, ...[...wanted.values()].flat().map((entry) => document.createNode(entry))];
  list.flow = list.items.length === 0;
  document.set(name, list);
}
