import { type SchemaOptions, type TObject, type TProperties, type TUnsafe, Type } from "@sinclair/typebox";

/** An object that refuses unknown keys, so a misspelt one cannot silently switch a check off. */
export function closed<Properties extends TProperties>(
  properties: Properties,
  options: SchemaOptions = {},
): TObject<Properties> {
  return Type.Object(properties, { additionalProperties: false, ...options });
}

/** A JSON Schema `enum`, whose errors list the choices. */
export function oneOf<const Choices extends readonly (string | number)[]>(
  choices: Choices,
  options: SchemaOptions = {},
): TUnsafe<Choices[number]> {
  return Type.Unsafe<Choices[number]>({ enum: [...choices], ...options });
}

export const RoutePath = Type.String({
  pattern: "^[/$]",
  errorText: "must be a route, such as /rename_function, or a role, such as $write",
});

export function Values(description: string): TUnsafe<Record<string, unknown>> {
  return Type.Unsafe<Record<string, unknown>>({ type: "object", description });
}

/** The version of a stored format. Hand-written files may leave it out. */
export const FormatVersion = Type.Literal(1);
