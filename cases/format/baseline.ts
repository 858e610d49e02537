import { type Static, Type } from "@sinclair/typebox";
import { closed, FormatVersion } from "./schema-parts.ts";

const Reason = (what: string) => Type.String({ pattern: "\\S", errorText: `must say why ${what} is accepted` });

const EntrySchema = closed({
  case: Type.String(),
  check: Type.String(),
  tools: Type.Optional(Type.Array(Type.String(), { description: "The same finding on another tool still fails." })),
  received: Type.Optional(
    Type.Array(Type.String(), { description: "The facts that are accepted. Any other one still fails." }),
  ),
  reason: Reason("the failure"),
});

const GapSchema = closed({
  case: Type.String(),
  tools: Type.Optional(Type.Array(Type.String(), { description: "Any other tool that goes untested still counts." })),
  onSomeMachines: Type.Optional(Type.Boolean({ description: "The entry is not stale where the case can run." })),
  reason: Reason("the gap"),
});

export const BaselineSchema = closed(
  {
    format: Type.Optional(FormatVersion),
    known: Type.Array(EntrySchema, { description: "Failures that are accepted." }),
    untested: Type.Optional(Type.Array(GapSchema, { description: "Cases that are allowed to go untested." })),
  },
  { title: "ghidra-mcp-harness baseline" },
);

export type BaselineEntry = Static<typeof EntrySchema>;
export type AcceptedGap = Static<typeof GapSchema>;
export type Baseline = Omit<Static<typeof BaselineSchema>, "format">;
