// The keys and tokens that an operation asks for. No value of one leaves this file.

import { Type } from "@sinclair/typebox";
import type { Violation } from "../../cases/format/backend-events.ts";
import type { Credential } from "../../cases/format/contract.ts";
import { oneOf } from "../../cases/format/schema-parts.ts";
import { child, children, type Part, type Source } from "./source.ts";
import type { Texts } from "./spelling.ts";

const BEARER: Credential = { in: "header", name: "authorization", scheme: "bearer" };
const ApiKey = Type.Object({ in: oneOf(["query", "header", "cookie"]), name: Type.String() });

/** Undefined where the file does not say. */
export function readSecurity(source: Source, operation: Part): Credential[][] | undefined {
  const [own, general] = [child(operation, "security"), child(source.root, "security")];
  const sets = children(own.value ? own : general);
  // Javalin writes an empty list on every operation. It opens one only where the others are closed.
  if (sets.length === 0) return children(general).length > 0 ? [[]] : undefined;
  return sets.map(([, set]) => children(set).flatMap(([name, { place }]) => credentialOf(source, name, place)));
}

function credentialOf(source: Source, name: string, place: Part["place"]): Credential[] {
  const scheme = source.followed(["components", "securitySchemes", name].reduce(child, source.root as Part));
  const { value: type } = child(scheme, "type");
  if (type === "apiKey") {
    const { value: key } = source.checked(scheme, ApiKey);
    return [{ in: key.in, name: key.in === "header" ? key.name.toLowerCase() : key.name }];
  }
  if (type === "http") return [{ ...BEARER, scheme: String(child(scheme, "scheme").value ?? "bearer").toLowerCase() }];
  if (type === "oauth2" || type === "openIdConnect") {
    source.note(scheme.place, `the fake issues no token for ${name}, and takes it for a plain bearer token`);
    return [BEARER];
  }
  source.note(
    place,
    `the security scheme ${name} is ${type ? `of the type ${type}` : "not defined"}, and is not checked`,
  );
  return [];
}

/** A fake with a token wants it in one of the places that the contract names. One without takes any key. */
export function denialOf(
  security: Credential[][] = [[BEARER]],
  sent: (place: Credential["in"]) => Texts,
  token: string | undefined,
): Violation[] {
  const secretOf = ({ in: place, name, scheme }: Credential): string | undefined => {
    const [text] = sent(place).get(name) ?? [];
    if (!scheme) return text;
    const [, word, rest = ""] = /^(\S+) +(.*)$/.exec(text ?? "") ?? [];
    if (word?.toLowerCase() !== scheme) return undefined;
    return scheme === "basic"
      ? Buffer.from(rest, "base64")
          .toString()
          .replace(/^[^:]*:/, "") || rest
      : rest;
  };
  // A key in the Authorization header often follows a word of its own.
  const isToken = (one: Credential): boolean =>
    (one.name === BEARER.name && !one.scheme ? secretOf(one)?.split(" ").at(-1) : secretOf(one)) === token;
  const closed = security.filter((set) => set.length > 0);
  const isLetIn = token
    ? closed.length === 0 || closed.some((set) => set.every(secretOf) && set.some(isToken))
    : security.some((set) => set.every((one) => one.scheme === BEARER.scheme || secretOf(one)));
  if (isLetIn) return [];
  const names = closed.map((set) => set.map((one) => `${one.name} in the ${one.in}`).join(" and ")).join(", or ");
  return [
    { code: "bad-token", message: `The request lacks ${token ? "the token" : names}, and the plugin answers 401.` },
  ];
}
