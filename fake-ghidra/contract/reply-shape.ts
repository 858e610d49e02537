// How the fields of some replies differ from those of others.

import { isRecord } from "../../cases/format/io/json.ts";
import { parseStructure } from "../json-text.ts";
import type { Difference } from "./change.ts";

/** Every value seen at one place of a reply. */
type Sample = unknown[];
type Fields = Record<string, unknown>;

/** Replies are keyed by addresses, and upstream's snapshots rename the figures of memory that they mask. */
const NOT_A_FIELD = /^0x[\da-f]+$|^[\da-f]{8,}$|^((used|free|total|max)_)?memory(_size)?$/i;

/** `isRepeat`: both sides answer one request on one program, so that every field counts. */
export function shapeChanges(earlier: string[], later: string[], isRepeat: boolean): Difference[] {
  const valuesOf = (replies: string[]): Sample => replies.map((reply) => parseStructure(reply) ?? reply);
  return [...changesAt("", valuesOf(earlier), valuesOf(later), isRepeat)];
}

/** Reports only what holds for every value on one side and for none on the other: the plugin leaves out null fields. */
function* changesAt(place: string, earlier: Sample, later: Sample, isRepeat: boolean): Generator<Difference> {
  const [oldTypes, newTypes] = [typesOf(earlier), typesOf(later)];
  if (oldTypes.length === 0 || newTypes.length === 0) return;
  if (!oldTypes.some((type) => newTypes.includes(type))) {
    const message = `${place || "the reply"} was ${oldTypes.join(" or ")} and is ${newTypes.join(" or ")}`;
    yield { level: "breaking", kind: "reply-type-changed", message };
    return;
  }
  const itemsOf = (sample: Sample): Sample => sample.filter(Array.isArray).flat();
  yield* changesAt(`${place}[]`, itemsOf(earlier), itemsOf(later), isRepeat);
  // Deeper objects are often keyed by the program's own names and addresses.
  if (!/^(\w*\[\])?$/.test(place)) return;

  const [old, now] = [earlier.filter(isRecord), later.filter(isRecord)];
  if (old.length === 0 || now.length === 0) return;
  const fieldAt = (key: string): string => (place === "" ? key : `${place}.${key}`);
  const [lost, gained] = [onlyIn(old, now), onlyIn(now, old)];
  const isSure = isRepeat || isChangeOfFormat(place === "", { old, now, lost, gained });
  for (const key of lost) {
    const message = `the reply no longer has ${fieldAt(key)}`;
    yield { level: isSure ? "breaking" : "unsure", kind: "reply-field-removed", message };
  }
  for (const key of gained) {
    const message = `the reply now has ${fieldAt(key)}`;
    yield { level: isRepeat ? "additive" : "unsure", kind: "reply-field-added", message };
  }
  for (const key of keysOf(old)) yield* changesAt(fieldAt(key), valuesAt(old, key), valuesAt(now, key), isRepeat);
}

/**
 * Another program may explain a few missing fields, or any number if a flag such as `found` turned false. It does not
 * explain a rename (as many fields gained as lost) or the loss of a large share.
 */
function isChangeOfFormat(
  isTop: boolean,
  { old, now, lost, gained }: { old: Fields[]; now: Fields[]; lost: string[]; gained: string[] },
): boolean {
  const share = lost.length / keysOf(old).length;
  const foundNothing = keysOf(old).some(
    (key) => valuesAt(old, key).includes(true) && valuesAt(now, key).includes(false),
  );
  if (foundNothing) return false;
  if (isTop) return lost.length === gained.length || share >= 1 / 3;
  return now.length > 1 && (lost.length === gained.length || share >= 1 / 2);
}

function keysOf(objects: Fields[]): string[] {
  return [...new Set(objects.flatMap(Object.keys))].filter((key) => !NOT_A_FIELD.test(key));
}

function valuesAt(objects: Fields[], key: string): Sample {
  return objects.filter((each) => Object.hasOwn(each, key)).map((each) => each[key]);
}

/** The keys that each of `these` has, and none of `those`. */
function onlyIn(these: Fields[], those: Fields[]): string[] {
  return keysOf(these).filter(
    (key) => valuesAt(these, key).length === these.length && valuesAt(those, key).length === 0,
  );
}

function typesOf(sample: Sample): string[] {
  return [
    ...new Set(
      sample.filter((value) => value !== null).map((value) => (Array.isArray(value) ? "array" : typeof value)),
    ),
  ];
}
