import { type Static, Type } from "@sinclair/typebox";
import { closed, FormatVersion, oneOf } from "./schema-parts.ts";
import { EFFECTS } from "./vocabulary.ts";

/** What only the user can tell an audit. */
export const DecisionsSchema = closed(
  {
    format: Type.Optional(FormatVersion),
    effects: Type.Optional(
      Type.Record(Type.String(), Type.Record(Type.String(), oneOf([...EFFECTS, "unknown"])), {
        description: "By server and then by tool: what it does.",
      }),
    ),
    accepted: Type.Optional(
      Type.Record(Type.String(), Type.String({ pattern: "\\S", errorText: "must be the reason why you accept it" }), {
        description: "By the name that the audit prints: why a way may stay open.",
      }),
    ),
  },
  { title: "ghidra-mcp-harness audit decisions" },
);

export type Decisions = Static<typeof DecisionsSchema>;
