// What an expression of the plugin may stand for, as far as that bears on a request.

import type { Place } from "../../../cases/format/plugin-source.ts";
import type { Class, Method } from "./program.ts";
import type { Syntax } from "./syntax.ts";

/** A map. It holds a request's parameters once a key of it has come from that request. */
export interface Fields {
  kind: "fields";
  places: Set<Place>;
  /** The names that were looked up in it. */
  names: Set<string>;
  /** Where it was lost from sight. */
  lostAt?: Syntax;
  /** The maps into which it was copied. */
  copies: Fields[];
}

/** The text of a query or a body, or a piece of it. */
export interface Raw {
  kind: "raw";
  place: Place;
  /** It came from `getQuery()`, which has decoded it. */
  isDecoded?: boolean;
  /** The calls of `URLDecoder` that it has been through. */
  decodedAt: Syntax[];
}

export interface Instance {
  kind: "object";
  of: Class;
  /** What an anonymous class has captured. */
  scope?: Scope;
  /** By field, what its constructor kept of the request. */
  holds?: Map<string, Value>;
}

export type Atom =
  | Fields
  | Raw
  | { kind: "unknown"; type?: string }
  | { kind: "text"; text: string; isPath?: true }
  /** The result of comparing the request's path. */
  | { kind: "truth"; holds: boolean }
  | { kind: "list"; items: Value }
  | { kind: "class"; of: Class }
  | Instance
  | { kind: "lambda"; node: Syntax; scope: Scope }
  | { kind: "methods"; methods: Method[]; self: Instance | undefined }
  | { kind: "request" | "uri" }
  /** A text into which something of the request was printed. */
  | { kind: "printed"; of: Atom };

/** Each thing that it may be. */
export type Value = Atom[];

export interface Scope {
  variables: Map<string, Value>;
  parent?: Scope | undefined;
  owner: Class;
  /** `this`, where its class is known exactly. */
  self: Instance | undefined;
  /** Set in a constructor, which alone may keep a request in a field. */
  isConstructor?: boolean;
  returned: Value;
  yielded?: Value | undefined;
}

export const UNKNOWN: Value = [{ kind: "unknown" }];

export function inside(parent: Scope, changes?: Partial<Scope>): Scope {
  return { ...parent, parent, variables: new Map(), ...changes };
}

/** Undefined unless each thing that it may be is a known text. */
export function textsOf(value: Value | undefined): string[] | undefined {
  const texts = value?.flatMap((atom) => (atom.kind === "text" ? atom.text : [])) ?? [];
  return texts.length > 0 && texts.length === value?.length ? texts : undefined;
}

export function truthOf([first, ...others]: Value): boolean | undefined {
  return first?.kind === "truth" && others.length === 0 ? first.holds : undefined;
}

export function isOfRequest(atom: Atom): boolean {
  if (atom.kind === "list") return atom.items.some(isOfRequest);
  if (atom.kind === "object") return Boolean(atom.holds?.size);
  return ["fields", "raw", "request", "uri", "printed"].includes(atom.kind);
}
