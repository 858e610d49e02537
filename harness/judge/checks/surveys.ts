// The resources and the prompts that a server declares.

import { isRecord } from "../../../cases/format/io/json.ts";
import { valueAt } from "../../../cases/format/placeholders.ts";
import { showWhole } from "../findings/show.ts";
import type { ObservedCall } from "../observe/calls.ts";
import { type Check, must, onEachStep, type Sighting } from "./check.ts";
import { schemaBreach } from "./json-schema.ts";

const METHOD_NOT_FOUND = -32601;
const RESOURCE_NOT_FOUND = -32002;

const TEXT = { type: "string" };
const object = (needed: object, optional = {}) => ({
  type: "object",
  required: Object.keys(needed),
  properties: { ...needed, ...optional },
});
const list = (items: object) => ({ type: "array", items });
const ABOUT = { title: TEXT, description: TEXT };
const page = (key: string, item: object) => object({ [key]: list(item) }, { nextCursor: TEXT });

const CONTENTS = {
  ...object({ uri: TEXT }, { mimeType: TEXT }),
  anyOf: [object({ text: TEXT }), object({ blob: TEXT })],
};
const BLOCK = {
  anyOf: [
    object({ type: { const: "text" }, text: TEXT }),
    object({ type: { enum: ["image", "audio"] }, data: TEXT, mimeType: TEXT }),
    object({ type: { const: "resource" }, resource: CONTENTS }),
    object({ type: { const: "resource_link" }, uri: TEXT, name: TEXT }),
  ],
};
const ARGUMENT = object({ name: TEXT }, { ...ABOUT, required: { type: "boolean" } });

const RESULTS: Record<string, object> = {
  "resources/list": page("resources", object({ uri: TEXT, name: TEXT }, { ...ABOUT, mimeType: TEXT })),
  "resources/templates/list": page("resourceTemplates", object({ uriTemplate: TEXT, name: TEXT }, ABOUT)),
  "resources/read": object({ contents: list(CONTENTS) }),
  "prompts/list": page("prompts", object({ name: TEXT }, { ...ABOUT, arguments: list(ARGUMENT) })),
  "prompts/get": object({ messages: list(object({ role: { enum: ["user", "assistant"] }, content: BLOCK })) }),
};

export const SURVEY_CHECKS: Check[] = [
  must("mcp.resources", { rank: "other" })
    .orElse("The server declares resources, and a client cannot list or read them.")
    .where(onEachStep, ({ step, calls }) => step.survey === "resources" && calls.flatMap(flawOf)),
  must("mcp.prompts", { rank: "other" })
    .orElse("The server declares prompts, and a client cannot list or get them.")
    .where(onEachStep, ({ step, calls }) => step.survey === "prompts" && calls.flatMap(flawOf)),
];

function flawOf(call: ObservedCall): Sighting[] {
  const { method, asked, answer } = call;
  if (!answer) return [];
  const { result, error } = answer.message;
  const about = { expected: `a valid result of ${method}`, events: [asked, answer] };
  if (error) {
    const level = levelOfError(call, error.code);
    return level ? [{ ...about, level, received: showWhole(error), fact: `an error for ${method}` }] : [];
  }
  const breach = valueAt(result, "resultType") !== "input_required" && schemaBreach(RESULTS[method], result);
  return breach ? [{ ...about, received: breach, fact: `an invalid result of ${method}` }] : [];
}

function levelOfError({ method, asked, requests }: ObservedCall, code: number): Sighting["level"] {
  // Clients take this for a server without templates.
  if (code === METHOD_NOT_FOUND) return method === "resources/templates/list" ? undefined : "must";
  // The fake's reply or a made-up argument may be what it refuses.
  const given = valueAt(asked.message, "params.arguments");
  if (requests.length > 0 || (isRecord(given) && Object.keys(given).length > 0)) return undefined;
  // What is listed may still need an open program.
  return method.endsWith("/list") || code === RESOURCE_NOT_FOUND ? "must" : "should";
}
