import { type Static, Type } from "@sinclair/typebox";
import { closed, oneOf } from "./schema-parts.ts";
import { EFFECTS } from "./vocabulary.ts";

const { Optional } = Type;

const ParamRoleSchema = closed({
  type: Optional(Type.Array(Type.String(), { minItems: 1, description: "Default: string." })),
  in: Optional(Type.Array(oneOf(["path", "query", "body"]), { minItems: 1 })),
  required: Optional(Type.Boolean()),
  holds: Optional(Type.Array(oneOf(["anything", "address", "address-or-name"]), { description: "Default: anything." })),
  each: Optional(Type.Literal(true, { description: "Every parameter that fits gets the value, not only the first." })),
});

export const RoleSchema = closed(
  {
    effect: Optional(Type.Array(oneOf(EFFECTS), { minItems: 1 })),
    method: Optional(Type.String({ pattern: "^[A-Z]+$" })),
    params: Optional(
      Type.Record(Type.String(), ParamRoleSchema, { description: "Needed only where a case uses them." }),
    ),
    each: Optional(Type.Literal(true, { description: "A step is repeated for every operation that fits." })),
    chosen: Optional(Type.Literal(true, { description: "No contract shows it, so only a target can name it." })),
    description: Optional(Type.String({ description: 'Completes "the server has no …".' })),
  },
  { description: "A kind of operation. A case writes $NAME for its route, and $NAME in `args` for a parameter." },
);

export const RolesSchema = Type.Record(Type.String(), RoleSchema);

const Routes = Type.Union([Type.String(), Type.Array(Type.String())], {
  description: "The first that the server has.",
});

export const RoleChoiceSchema = Type.Union([
  Routes,
  closed({ route: Routes, params: Type.Record(Type.String(), Type.String()) }),
]);

export type Role = Static<typeof RoleSchema>;
export type ParamRole = Static<typeof ParamRoleSchema>;
