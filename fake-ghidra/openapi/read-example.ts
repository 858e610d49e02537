// Finds the reply that an operation gives when all goes well.

import type { Recording } from "../../cases/format/contract.ts";
import { parseJson } from "../../cases/format/io/json.ts";
import { MEDIA_TYPES } from "./document.ts";
import { writtenPartsOf } from "./read-schema.ts";
import { child, children, type Part, type Source } from "./source.ts";

const isGiven = ({ value }: Part): boolean => value !== undefined && value !== null;

export function exampleOf(source: Source, operation: Part): Omit<Recording, "path">[] {
  const responses = children(child(operation, "responses"));
  const [code, response] =
    responses.find(([each]) => each.startsWith("2")) ?? responses.find(([each]) => each === "default") ?? [];
  if (!response) return [];
  const offered = children(child(source.followed(response), "content")).map(([type, written]) => {
    const media = source.followed(written);
    const parts = writtenPartsOf(source, child(media, "schema"));
    const types = parts.flatMap(
      (part) => child(part, "type").value ?? (child(part, "properties").value ? "object" : []),
    );
    const ofSchema = parts.flatMap((part) => [child(part, "example"), child(child(part, "examples"), 0)]);
    const data = [child(media, "example")].find(isGiven) ?? namedExample(source, media) ?? ofSchema.find(isGiven);
    // springdoc writes a range wherever the code names no media type.
    const isRange = type.includes("*");
    const isStructured = types.includes("object") || types.includes("array") || typeof data?.value === "object";
    const isJson = isRange ? isStructured : type.includes("json");
    const contentType = isRange ? MEDIA_TYPES[isJson ? "json" : "text"] : type;
    const isText = types[0] === "string";
    return { contentType, isJson, data, isList: types[0] === "array", isText };
  });
  // The fake cannot write a structure as XML, which is often listed first.
  const chosen = offered.find(({ isJson, data }) => (isJson ? data : typeof data?.value === "string"));
  const {
    contentType = MEDIA_TYPES.text,
    isJson,
    data: part,
    isList,
    isText,
  } = chosen ?? offered.find((each) => each.isJson) ?? offered[0] ?? {};
  const data = part && source.data(part);
  // Annotations and exports often give a JSON example as its text.
  const isSerialized = part?.place.at(-1) === "serializedValue";
  const isSpeltOut =
    typeof data === "string" && (!isJson || isSerialized || (!isText && parseJson(data) instanceof Object));
  const blank = isJson ? (isList ? "[]" : "{}") : "";
  const text = data === undefined ? blank : isSpeltOut ? data : JSON.stringify(data);
  return [{ arguments: {}, status: Number(code) || 200, contentType, response: text, error: false }];
}

function namedExample(source: Source, media: Part): Part | undefined {
  for (const [, written] of children(child(media, "examples"))) {
    const isElsewhere = /^[^#]/.test(String(child(written, "$ref").value ?? "#"));
    const example = isElsewhere ? written : source.followed(written);
    const data = ["value", "dataValue", "serializedValue"].map((key) => child(example, key)).find(isGiven);
    if (data) return data;
    source.note(written.place, "an example whose value is not in this file is passed over");
  }
  return undefined;
}
