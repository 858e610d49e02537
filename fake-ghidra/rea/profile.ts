import type { TObject } from "@sinclair/typebox";
import type { Operation, Param } from "../../cases/format/contract.ts";

/** A run of analyzeHeadless enters the log as a request to this route, with its options as the body. */
export const LAUNCH_ROUTE = "/launch";

/** What the server writes for the script that it has Ghidra run. */
export interface Descriptor {
  endpoint_path: string;
  token: string;
  run_id: string;
  target_sha256: string;
  provider_version: string;
  profile_digest: string;
}

/** One run of Ghidra: what it was told, and the name of the program that it imported. */
export interface Imported {
  descriptor: Descriptor;
  program: string;
}

/** A listing, of which a request's `offset` and `limit` select a page. */
export interface Listing {
  length: number;
  at(index: number): unknown;
}

/** Every parameter is required and no other is allowed. A `default` is what the server sends for an absent argument. */
export type Method = {
  params: TObject;
  /** A result in the shape that REA insists on, which holds the text, or else addresses that are made from it. */
  saying?(text: string): unknown;
  /** Its result cannot be long. */
  isShort?: true;
} & ({ result: unknown } | { about(imported: Imported): unknown } | { listing: Listing; row?(index: number): unknown });

/** The private protocol between one version of REA and its script in Ghidra. */
export interface ReaProfile {
  version: string;
  ghidraVersion: string;
  javaVersion: string;
  /** The command line of analyzeHeadless. A boolean is an option with no value. */
  options: TObject;
  descriptor: TObject;
  longestRequest: number;
  /** The methods that open and end a session, which no tool stands for. */
  greeting: Record<string, Method>;
  farewell: Record<string, Method>;
  operations: Record<string, Method>;
}

/** The profile as a contract: each method is a route. All are reads, since the program is imported read-only. */
export function routesOf({ options, greeting, farewell, operations }: ReaProfile): Operation[] {
  const route = (path: string, params: TObject): Operation => ({
    path,
    effect: "read",
    params: paramsOf(params),
  });
  const each = (methods: Record<string, Method>): Operation[] =>
    Object.entries(methods).map(([name, { params }]) => route(`/${name}`, params));
  const toolless = [route(LAUNCH_ROUTE, options), ...each({ ...greeting, ...farewell })];
  return [...toolless.map((own) => ({ ...own, catalog_only: true })), ...each(operations)];
}

function paramsOf({ properties }: TObject): Param[] {
  return Object.entries(properties).map(([name, { type = "string", default: fallback, param_type, ...schema }]) => ({
    name,
    type: [type].flat()[0],
    source: "body",
    required: fallback === undefined,
    ...(param_type && { param_type }),
    schema: JSON.parse(JSON.stringify(schema)),
    ...(fallback !== undefined &&
      fallback !== null && { default: typeof fallback === "string" ? fallback : JSON.stringify(fallback) }),
  }));
}
