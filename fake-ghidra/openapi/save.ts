// Writes a plugin's real replies into its OpenAPI contract, as the examples that the fake answers with.

import { readFileSync } from "node:fs";
import { parseDocument } from "yaml";
import type { Operation, Recording } from "../../cases/format/contract.ts";
import { OutputFolder } from "../../cases/format/io/outputs.ts";
import { MEDIA_TYPES } from "./document.ts";

export const RECORDED_FILE = "openapi.yaml";
const HEAD = "# Recorded by ghidra-mcp-harness.\n";

/** An earlier recording may be replaced, and no file of anyone else's. */
export function claimOpenApi(folder: string): OutputFolder {
  const outputs = new OutputFolder(folder, [[RECORDED_FILE, (file) => readFileSync(file, "utf8").startsWith(HEAD)]]);
  outputs.claim([RECORDED_FILE]);
  return outputs;
}

export function withReplies(contract: string, replies: [Operation, Recording][]): string {
  const document = parseDocument(contract.replace(HEAD, ""));
  for (const [route, reply] of replies) {
    const place = ["paths", writtenPathOf(route), String(route.method).toLowerCase()];
    if (document.hasIn(place))
      document.setIn([...place, "responses"], document.createNode({ [reply.status ?? 200]: realResponse(reply) }));
  }
  return HEAD + document.toString({ lineWidth: 0 });
}

/** JSON stays text, since parsing would round a 64-bit number. */
export function realResponse({ contentType = MEDIA_TYPES.text, response }: Recording): object {
  return { description: "The plugin's reply.", content: { [contentType]: { example: response } } };
}

/** Its key under `paths`. */
export function writtenPathOf({ path }: Operation): string {
  return path.replace(/:[a-z]+$/, "");
}
