import type { Contract } from "../../cases/format/contract.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import { valueAt } from "../../cases/format/placeholders.ts";
import type { Profile } from "../../cases/format/vocabulary.ts";
import { parseStructure } from "../ghidra-mcp/rules/json-text.ts";
import type { Change } from "./diff.ts";

/** These choose which data is shown, not its shape. */
const SELECTORS = ["program", "limit", "offset"];

/** Every value seen at one place of a reply. */
type Sample = unknown[];

/** Compares the fields of the successful replies that two contracts hold for the same request. */
export function* replyChanges(before: Contract, after: Contract, profile: Profile | undefined): Generator<Change> {
  const isSameProgram = programOf(before, profile) === programOf(after, profile);
  const later = repliesByRequest(after, profile);
  for (const [request, { route, replies }] of repliesByRequest(before, profile)) {
    for (const change of shapeChanges("", replies, later.get(request)?.replies ?? [])) {
      // Which fields a reply has depends on the program too.
      if (isSameProgram || change.kind === "reply-type-changed") yield { ...change, route };
    }
  }
}

function programOf({ recordings }: Contract, profile: Profile | undefined): unknown {
  const metadata = recordings.find(({ server, path }) => server === profile && path === "/get_metadata");
  return valueAt(parseStructure(metadata?.response ?? ""), "program_name");
}

function repliesByRequest(
  { recordings }: Contract,
  profile: Profile | undefined,
): Map<string, { route: string; replies: Sample }> {
  const grouped = new Map<string, { route: string; replies: Sample }>();
  for (const { server, path, arguments: given, response, error } of recordings) {
    if (server !== profile || error) continue;
    const asked = Object.entries(given).filter(([name]) => !SELECTORS.includes(name));
    const request = JSON.stringify([path, asked.map(([name, value]) => `${name}=${JSON.stringify(value)}`).sort()]);
    const group = grouped.get(request) ?? { route: path, replies: [] };
    group.replies.push(parseStructure(response) ?? response);
    grouped.set(request, group);
  }
  return grouped;
}

/** Reports only what holds for every value on one side and for none on the other: the plugin leaves out null fields. */
function* shapeChanges(place: string, earlier: Sample, later: Sample): Generator<Omit<Change, "route">> {
  const [oldTypes, newTypes] = [typesOf(earlier), typesOf(later)];
  if (oldTypes.length === 0 || newTypes.length === 0) return;
  if (!oldTypes.some((type) => newTypes.includes(type))) {
    const message = `${place || "the reply"} was ${oldTypes.join(" or ")} and is ${newTypes.join(" or ")}`;
    yield { level: "breaking", kind: "reply-type-changed", message };
    return;
  }
  const itemsOf = (sample: Sample): Sample => sample.filter(Array.isArray).flat();
  yield* shapeChanges(`${place}[]`, itemsOf(earlier), itemsOf(later));
  // Deeper objects are often keyed by the program's own names and addresses.
  if (!/^(\w*\[\])?$/.test(place)) return;

  const [old, now] = [earlier.filter(isRecord), later.filter(isRecord)];
  if (old.length === 0 || now.length === 0) return;
  for (const key of new Set([...old, ...now].flatMap(Object.keys))) {
    const valuesIn = (objects: typeof old): Sample =>
      objects.filter((each) => Object.hasOwn(each, key)).map((each) => each[key]);
    const [oldValues, newValues] = [valuesIn(old), valuesIn(now)];
    const field = place === "" ? key : `${place}.${key}`;
    if (oldValues.length === old.length && newValues.length === 0) {
      yield { level: "breaking", kind: "reply-field-removed", message: `the reply no longer has ${field}` };
    } else if (newValues.length === now.length && oldValues.length === 0) {
      yield { level: "additive", kind: "reply-field-added", message: `the reply now has ${field}` };
    } else yield* shapeChanges(field, oldValues, newValues);
  }
}

function typesOf(sample: Sample): string[] {
  return [
    ...new Set(
      sample.filter((value) => value !== null).map((value) => (Array.isArray(value) ? "array" : typeof value)),
    ),
  ];
}
