// Merges a later learning into the files that the user has corrected.

import { type Document, isMap, parseDocument, visit } from "yaml";
import type { Operation } from "../../cases/format/contract.ts";
import { operationId } from "../../cases/format/contract.ts";
import { holdsKey } from "../../cases/format/io/find-secrets.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { sameJson } from "../../cases/format/io/json.ts";
import { LIMITS } from "../../cases/format/io/limits.ts";
import { distinct } from "../../cases/format/io/lists.ts";
import { MASK } from "../../cases/format/io/secrets.ts";
import { requiredNames } from "../../cases/format/samples.ts";
import type { Target, WrittenMapping } from "../../cases/format/target.ts";
import { argumentSchemas, type ListedTool, writtenMappings } from "../../cases/format/tool-map.ts";
import { MEDIA_TYPES } from "../../fake-ghidra/openapi/document.ts";
import { basePathOf } from "../../fake-ghidra/openapi/read.ts";
import { writtenPathOf } from "../../fake-ghidra/openapi/save.ts";
import type { Subject } from "../plan/subject.ts";
import { contractText, LAYOUT, parameterObject, schemaObject, targetText } from "./files.ts";
import type { Learned } from "./learn.ts";
import { isStub } from "./stubs.ts";

/** What a learning is merged into: a target and its contract, with the files that they are saved in. */
export interface Earlier {
  subject: Subject;
  files: { target: string; contract: string };
  texts: { target: string; contract: string };
}

/**
 * Adds to the user's files the tools and operations that they lack. An entry that differs stays as the user has it,
 * unless `update` is set. Effects, comments and replies that are not made up always stay.
 */
export function merged(
  everything: Learned,
  { subject: earlier, files, texts }: Earlier,
  update: boolean,
): { texts: Record<string, string>; changes: string[] } {
  const learned = earlier.contract.learned || update ? everything : whatIsNew(everything, earlier);
  const [target, contract] = [parseDocument(texts.target), parseDocument(texts.contract)];
  const [newTarget, newContract] = [parseDocument(targetText(learned)), parseDocument(contractText(learned))];
  const changes: string[] = [];
  const verb = update ? "updated" : "kept";

  const base = basePathOf(contract.toJS({ maxAliasCount: LIMITS.aliases }));
  const belowBase = (path: string): string => {
    if (path.startsWith(`${base}/`)) return path.slice(base.length);
    throw new InputError(
      `${files.contract}: the server sends to ${path}, which is outside ${base}. Move that from "servers" into the paths.`,
    );
  };

  for (const route of learned.routes.filter(({ path }) => learned.replies.has(path))) {
    const old = counterpartIn(earlier.routes, route);
    const method = String(route.method).toLowerCase();
    const source = ["paths", route.template ?? route.path, method];
    const place = ["paths", old ? writtenPathOf(old) : belowBase(route.template ?? route.path), method];
    const reply = learned.replies.get(route.path);
    const response = ["components", "responses", reply];
    if (!old) {
      changes.push(`added    ${route.method} ${place[1]}`);
      contract.setIn(place, newContract.getIn(source, true));
      if (typeof reply === "string" && !contract.hasIn(response))
        contract.setIn(response, newContract.getIn(response, true));
      continue;
    }
    const isMadeUp = earlier.contract.recordings.some((each) => each.path === old.path && isStub(each));
    if (typeof reply === "object" && isMadeUp && contract.hasIn(place)) {
      changes.push(`updated  ${route.method} ${place[1]}: it has the plugin's reply in place of a made-up one`);
      contract.setIn([...place, "responses"], newContract.getIn([...source, "responses"], true));
    }
    const added = route.params.filter(
      ({ name, source }) =>
        source !== "path" && !old.params.some((each) => each.name === name && each.source === source),
    );
    const hasOtherBody = (route.body ?? old.body) !== old.body;
    if (added.length === 0 && !hasOtherBody) continue;
    const sent = added.map(({ source, name }) => `${name} in the ${source}`).join(", ") || `a ${route.body} body`;
    changes.push(`${verb.padEnd(9)}${route.method} ${place[1]}: the server now sends ${sent}`);
    if (!update || !contract.hasIn(place)) continue;
    for (const param of added.filter((each) => each.source === "query")) {
      if (!contract.hasIn([...place, "parameters"])) contract.setIn([...place, "parameters"], contract.createNode([]));
      contract.addIn([...place, "parameters"], contract.createNode(parameterObject(param), { flow: true }));
    }
    const inBody = added.filter((each) => each.source === "body");
    const properties = [...place, "requestBody", "content", MEDIA_TYPES[route.body ?? "json"], "schema", "properties"];
    if (contract.hasIn(properties)) {
      for (const param of inBody) contract.setIn([...properties, param.name], contract.createNode(schemaObject(param)));
    } else if (hasOtherBody || inBody.length > 0) {
      contract.setIn([...place, "requestBody"], newContract.getIn([...source, "requestBody"], true));
    }
  }

  // An id changes when its path gains a method.
  const all = [
    ...earlier.routes,
    ...learned.routes
      .filter((route) => !counterpartIn(earlier.routes, route))
      .map((route) => ({ ...route, path: belowBase(route.path) })),
  ];
  const idOf =
    (routes: Operation[]) =>
    (id: unknown): unknown => {
      const route = routes.find(({ path }) => path === id);
      const kept = route && counterpartIn(all, route);
      const template = kept && writtenPathOf(kept);
      const siblings = all.filter((each) => writtenPathOf(each) === template);
      return template ? operationId(template, kept?.method ?? "", siblings.length) : id;
    };
  for (const [document, routes] of [
    [target, earlier.routes],
    [newTarget, learned.routes],
  ] as const) {
    visit(document, {
      Scalar(_key, node) {
        node.value = idOf(routes)(node.value);
      },
    });
  }

  const [before, now]: Target[] = [target.toJS(), newTarget.toJS()];
  for (const [tool, mapping] of Object.entries(now?.tools ?? {})) {
    const old = before?.tools?.[tool];
    const isNew = !old || (!old.route && mapping.route !== undefined);
    if (!isNew && waysOf(old) === waysOf(mapping)) continue;
    changes.push(
      isNew
        ? `added    ${tool}`
        : `${verb.padEnd(9)}${tool}: mapped to ${waysOf(old)}, and it now sends ${waysOf(mapping)}`,
    );
    const tools = target.get("tools");
    if (isMap(tools)) tools.flow = false;
    if (isNew || (update && old.route !== mapping.route))
      target.setIn(["tools", tool], newTarget.getIn(["tools", tool], true));
    else if (update) updateMapping(target, newTarget, learned.tools.find(({ name }) => name === tool) as ListedTool);
  }
  for (const [tool, why] of learned.unlearned) {
    if (before?.tools?.[tool]?.route) changes.push(`kept     ${tool}: it is mapped, and now ${why}`);
  }
  for (const tool of Object.keys(before?.tools ?? {}).filter(
    (name) => !learned.tools.some((each) => each.name === name),
  )) {
    changes.push(`${update ? "removed  " : "kept     "}${tool}: the server no longer lists it`);
    if (update) target.deleteIn(["tools", tool]);
  }
  const housekeeping = distinct([...(before?.housekeeping ?? []), ...(now?.housekeeping ?? [])]);
  if (housekeeping.length > (before?.housekeeping?.length ?? 0)) target.set("housekeeping", housekeeping);
  const connecting = before?.connect?.[0]?.call;
  const isGone = update && !learned.tools.some(({ name }) => name === connecting);
  if (now?.connect && (!connecting || isGone)) target.set("connect", now.connect);
  for (const feature of Object.keys(now?.features ?? {}).filter(
    (name) => earlier.contract.learned && !before?.features?.[name],
  )) {
    changes.push(`added    the feature ${feature}`);
    target.setIn(["features", feature], target.createNode({}));
  }
  if (now?.instances && !before?.instances) target.set("instances", now.instances);
  if (now?.roles && !before?.roles) target.set("roles", now.roles);
  const edited = {
    [files.target]: textOf(target, texts.target, files.target),
    [files.contract]: textOf(contract, texts.contract, files.contract),
  };
  return { texts: edited, changes };
}

/** A file to which nothing was added keeps its bytes, and one in JSON stays JSON. */
function textOf(document: Document, before: string, file: string): string {
  const [old, now] = [parseDocument(before), document].map((each) => each.toJS({ maxAliasCount: LIMITS.aliases }));
  if (sameJson(old, now)) return before;
  return file.endsWith(".json") ? `${JSON.stringify(now, null, 2)}\n` : document.toString(LAYOUT);
}

/**
 * A contract that was not learned says what the plugin accepts. Where a known tool sends something else, that is a fault
 * for a run to report, and not something to add.
 */
function whatIsNew(learned: Learned, { target: { tools: known = {} }, routes }: Subject): Learned {
  const sentBy = (tool: string, mapping: WrittenMapping): string[] =>
    writtenMappings({ tools: { [tool]: mapping } }).flatMap(({ route = [], also = [], exact = [] }) =>
      [route, also, exact.flatMap(({ requests }) => requests.map((request) => request.route))].flat(),
    );
  const isInContract = (id: string): boolean =>
    learned.routes.some((route) => route.path === id && counterpartIn(routes, route));
  const mappings = Object.entries(learned.target.tools ?? {}).filter(
    ([tool, mapping]) =>
      !known[tool] || (!known[tool].route && mapping.route && sentBy(tool, mapping).every(isInContract)),
  );
  const sent = [
    ...mappings.flatMap(([tool, mapping]) => sentBy(tool, mapping)),
    ...(learned.target.housekeeping ?? []),
  ];
  return {
    ...learned,
    target: { ...learned.target, tools: Object.fromEntries(mappings) },
    replies: new Map([...learned.replies].filter(([path]) => sent.includes(path))),
  };
}

/** Takes over what the tool now sends. The user's comments, `reply` and examples that still fit the tool stay. */
function updateMapping(target: Document, learned: Document, tool: ListedTool): void {
  const at = (key: string): string[] => ["tools", tool.name, key];
  const [old, now] = [target, learned].map((document) => document.toJS().tools[tool.name]);
  for (const key of ["arguments", "sends", "computes", "also", "exact", "or"]) {
    if (now[key] === undefined) target.deleteIn(at(key));
    else if (!sameJson(old[key], now[key])) target.setIn(at(key), learned.getIn(at(key), true));
  }
  const stillFits = (args: object): boolean =>
    Object.keys(args).every((name) => argumentSchemas(tool).has(name)) &&
    requiredNames(tool).every((name) => name in args);
  const examples = distinct([...(now.examples ?? []), ...(old.examples ?? []).filter(stillFits)]);
  target.setIn(at("examples"), target.createNode(examples, { flow: true }));
}

/** The same operation, whatever its id is and its path's parameters are called. */
export function counterpartIn(routes: readonly Operation[], route: Operation): Operation | undefined {
  return routes.find((each) => signatureOf(each) === signatureOf(route));
}

function signatureOf({ method, path, template = path }: Operation): string {
  return `${method} ${template.replace(/\{[^}]*\}/g, "{}")}`;
}

function waysOf(mapping: WrittenMapping): string {
  const wayOf = ({
    route = "no request",
    arguments: renames = {},
    sends = {},
    computes = [],
    also = [],
    exact = [],
  }: WrittenMapping): string => {
    const parts = [
      ...Object.entries(renames)
        .map(([argument, params]) => `${argument} as ${params}`)
        .sort(),
      ...Object.entries(sends)
        .map(([param, value]) => `${param} = ${JSON.stringify(holdsKey(param, value) ? MASK : value)}`)
        .sort(),
      ...computes.map((param) => `a computed ${param}`).sort(),
      ...also.map((other) => `also ${other}`).sort(),
      ...exact.flatMap(({ requests }) => requests.flatMap(({ args }) => (args ? JSON.stringify(args) : []))),
    ];
    return `${route} (${parts.join(", ")})`;
  };
  return [mapping, ...(mapping.or ?? [])].map(wayOf).sort().join(" or ");
}
