import { type Static, Type } from "@sinclair/typebox";
import { closed, FormatVersion } from "./schema-parts.ts";

const EntrySchema = closed({
  case: Type.String(),
  check: Type.String(),
  tools: Type.Optional(Type.Array(Type.String(), { description: "The same finding on another tool still fails." })),
  reason: Type.String({ pattern: "\\S", errorText: "must say why the failure is accepted" }),
});

export const BaselineSchema = closed(
  { format: Type.Optional(FormatVersion), known: Type.Array(EntrySchema) },
  { title: "ghidra-mcp-harness baseline" },
);

export type BaselineEntry = Static<typeof EntrySchema>;
