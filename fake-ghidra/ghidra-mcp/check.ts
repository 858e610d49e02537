import { basename, join } from "node:path";
import type { Operation } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import { readSource } from "../contract/files.ts";
import { parseStructure, quote } from "../json-text.ts";
import { CATALOG_FILE, type CheckoutFiles, type Endpoint, openCheckout, SCHEMA_FILE, type Tool } from "./checkout.ts";

export interface Drift {
  kind: string;
  /** A route, a category, or a file's name. */
  subject: string;
  message: string;
}

/** Where a checkout's catalog, schema and snapshots contradict each other. `known` says which routes the GUI lacks. */
export function checkCheckout(folder: string, known: Operation[]): Drift[] {
  const { catalog, schema, ...rest } = openCheckout(folder);
  if (!catalog)
    throw new InputError(`${folder}: holds no ${CATALOG_FILE}. Give the top folder of a ghidra-mcp checkout.`);
  if (!schema) {
    throw new InputError(
      `${join(folder, SCHEMA_FILE)}: no such file, so there is nothing to hold the catalog to. Use a checkout that has it.`,
    );
  }
  const files = { ...rest, catalog, schema };
  return [...routeDrift(files, known), ...statementDrift(files), ...files.replies.flatMap(snapshotDrift)];
}

function* routeDrift({ catalog, schema }: CheckoutFiles, known: Operation[]): Generator<Drift> {
  const tools = new Map(schema.tools.map((tool) => [tool.path, tool]));
  for (const endpoint of catalog.endpoints) {
    const { path: subject, servers, parameters } = endpoint;
    const tool = tools.get(subject);
    tools.delete(subject);
    if (parameters) yield { kind: "key", subject, message: 'the catalog spells "params" as "parameters"' };
    if (tool) yield* entryDrift(endpoint, tool);
    // The schema was recorded from the GUI, so it rightly lacks the routes of other servers.
    else if ((servers ?? known.find(({ path }) => path === subject)?.servers ?? ["gui"]).includes("gui")) {
      yield { kind: "route", subject, message: "the catalog has it, and the schema does not" };
    }
  }
  for (const subject of tools.keys()) {
    yield { kind: "route", subject, message: "the schema has it, and the catalog does not" };
  }
}

function* entryDrift(endpoint: Endpoint, tool: Tool): Generator<Drift> {
  const { path: subject, servers } = endpoint;
  for (const kind of ["method", "category"] as const) {
    if (endpoint[kind] === tool[kind]) continue;
    yield {
      kind,
      subject,
      message: `the catalog says ${endpoint[kind] ?? "none"}, the schema ${tool[kind] ?? "none"}`,
    };
  }
  if (servers && !servers.includes("gui")) {
    yield { kind: "servers", subject, message: `the catalog says ${quote(servers)}, but the GUI's schema has it` };
  }
  const listed = endpoint.params ?? endpoint.parameters ?? [];
  const served = tool.params.map(({ name }) => name);
  const aliases = tool.params.flatMap((param) => param.aliases ?? []);
  for (const name of new Set([...listed, ...served])) {
    if (listed.includes(name) && (served.includes(name) || aliases.includes(name))) continue;
    yield {
      kind: "parameter",
      subject,
      message: `only the ${listed.includes(name) ? "catalog" : "schema"} has ${name}`,
    };
  }
}

function* statementDrift({ catalog, schema }: CheckoutFiles): Generator<Drift> {
  const totals = [
    { subject: "endpoints.json", stated: catalog.total_endpoints, counted: catalog.endpoints.length },
    { subject: "mcp_schema.snap", stated: schema.count, counted: schema.tools.length },
  ];
  for (const { subject, stated, counted } of totals) {
    if (stated === undefined || stated === counted) continue;
    yield { kind: "total", subject, message: `it states ${quote(stated)} routes and lists ${counted}` };
  }
  const { categories } = catalog;
  if (!isRecord(categories)) return;
  for (const subject of new Set(catalog.endpoints.flatMap(({ category }) => category ?? []))) {
    if (Object.hasOwn(categories, subject)) continue;
    yield { kind: "undeclared-category", subject, message: "the catalog uses it and does not declare it" };
  }
}

function snapshotDrift(file: string): Drift[] {
  const subject = basename(file);
  const { text } = readSource(file);
  const reply = parseStructure(text);
  if (!reply)
    return [{ kind: "not-json", subject, message: `it is not a JSON object or array: ${quote(text.trim())}` }];
  return isRecord(reply) && reply.error ? [{ kind: "captured-error", subject, message: quote(reply.error) }] : [];
}
