// What a run found in the source of the plugin, for each operation of its contract.

import { type Static, Type } from "@sinclair/typebox";
import { closed, oneOf } from "./schema-parts.ts";

const { Optional } = Type;
const Names = (description: string) => Type.Array(Type.String(), { description });

export const PLACES = ["query", "body"] as const;
export type Place = (typeof PLACES)[number];

const ReadsSchema = closed({
  names: Names("The names that the handler reads there."),
  complete: Optional(Type.Literal(true, { description: "It reads no other." })),
  absent: Optional(Names("Names of the contract that are nowhere in the source.")),
});

export const RouteInSourceSchema = closed({
  route: Type.String(),
  status: oneOf(["confirmed", "missing", "unconfirmed"], { description: "Whether the plugin has the route." }),
  by: Optional(oneOf(["registration", "literal"], { description: "What confirmed it." })),
  at: Optional(Type.String({ description: "FILE:LINE of the route, or for a missing one of the others." })),
  why: Optional(Type.String({ description: "Why it is missing, or why it or its parameters are not confirmed." })),
  query: Optional(ReadsSchema),
  body: Optional(ReadsSchema),
  takesOnlyForm: Optional(Type.Literal(true)),
  decodesTwice: Optional(Type.String({ description: "FILE:LINE at which its query is decoded again." })),
});

export const SourceFactsSchema = closed({
  paths: Type.Array(Type.String()),
  files: Type.Integer({ minimum: 1 }),
  decodesQueryTwice: Optional(
    Type.Boolean({ description: "Absent if that is not known, or not the same for all routes." }),
  ),
  routes: Type.Array(RouteInSourceSchema),
});

export const SourcePathsSchema = (description: string) =>
  Type.Unsafe<string | string[]>({
    type: ["string", "array"],
    minLength: 1,
    items: { type: "string", minLength: 1 },
    minItems: 1,
    description,
  });

export type RouteInSource = Static<typeof RouteInSourceSchema>;
export type SourceFacts = Static<typeof SourceFactsSchema>;

/** Whether the plugin certainly does not read this name from that place. */
export function isUnread(route: RouteInSource, place: Place, name: string): boolean {
  const { names = [], complete, absent = [] } = route[place] ?? {};
  return complete ? !names.includes(name) : absent.includes(name);
}
