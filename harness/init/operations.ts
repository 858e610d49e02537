import { unescape as percentDecoded } from "node:querystring";
import type { RequestEvent } from "../../cases/format/backend-events.ts";
import type { Operation, Param } from "../../cases/format/contract.ts";
import { CALL, operationId } from "../../cases/format/contract.ts";
import { holdsKey } from "../../cases/format/io/find-secrets.ts";
import { distinct, groupBy } from "../../cases/format/io/lists.ts";
import { MASK } from "../../cases/format/io/secrets.ts";
import { isMadeUpKey } from "../../cases/format/samples.ts";
import { sameValue } from "../../fake-ghidra/openapi/values.ts";
// Sorts recorded requests into operations. Only what the server sent is written down.

/** A request, with the segments of its path that hold a marker. */
export interface Placed {
  request: RequestEvent;
  /** The path with `{}` for each such segment. */
  shape: string;
  slots: { argument: string; value: string }[];
}

export function pathOf(url: string): string {
  return url.replace(/^https?:\/\/[^/]*|[?#].*/g, "");
}

export function withoutEmptySegments(path: string): string {
  return path.replace(/\/{2,}/g, "/");
}

export function methodOf({ method }: RequestEvent): string {
  return method === CALL ? "POST" : method;
}

export function shapeKey({ request, shape }: Placed): string {
  return `${request.method} ${shape}`;
}

/** `usual` are the tool's advertised defaults, which fill a slot where another call of it has a marker. */
export function placed(
  request: RequestEvent,
  args: Record<string, unknown>,
  others: Placed[] = [],
  usual: Record<string, unknown> = {},
): Placed {
  const segments = pathOf(request.url).split("/");
  const direct = segments.map(
    (segment) =>
      Object.keys(args).find((name) => holdsMarker(percentDecoded(segment), args[name])) ??
      (segment.includes(MASK) || holdsKey("", segment) ? "key" : undefined),
  );
  const byDefault = others
    .toSorted((a, b) => b.slots.length - a.slots.length)
    .filter((other) => other.request.method === request.method)
    .map(({ shape, slots }) => {
      const queue = [...slots];
      return shape.split("/").map((part) => (part === "{}" ? { argument: queue.shift()?.argument ?? "" } : { part }));
    })
    .find(
      (parts) =>
        parts.length === segments.length &&
        parts.every(({ part, argument }, index) =>
          argument === undefined
            ? part === segments[index]
            : direct[index] !== undefined || String(usual[argument]) === percentDecoded(segments[index] ?? ""),
        ),
    );
  const holders = direct.map((name, index) => name ?? byDefault?.[index]?.argument);
  return {
    request,
    shape: segments.map((segment, index) => (holders[index] === undefined ? segment : "{}")).join("/"),
    slots: holders.flatMap((argument, index) =>
      argument === undefined ? [] : { argument, value: percentDecoded(segments[index] ?? "") },
    ),
  };
}

/** One tool may fix a segment that another takes from an argument. Both then reach one operation. */
export function withSlotsOfOthers(own: Placed, all: Placed[]): Placed {
  const segments = pathOf(own.request.url).split("/");
  const parts = own.shape.split("/");
  const wider = all.find(({ request, shape, slots }) => {
    if (request.method !== own.request.method || slots.length <= own.slots.length) return false;
    const [theirs, written] = [shape.split("/"), pathOf(request.url).split("/")];
    const fits = (part: string, index: number): boolean =>
      theirs[index] === part || (theirs[index] === "{}" && written[index] === part);
    return theirs.length === parts.length && parts.every(fits);
  });
  if (!wider) return own;
  const values = segments.filter((_, index) => wider.shape.split("/")[index] === "{}");
  const slots = wider.slots.map(({ argument }, index) => ({ argument, value: percentDecoded(values[index] ?? "") }));
  return { ...own, shape: wider.shape, slots };
}

export function holdsMarker(text: string, marker: unknown): boolean {
  if (typeof marker === "number") return text !== "" && sameValue(marker, text);
  if (typeof marker !== "string" || marker === "") return false;
  const core = marker.replace(/^0x/, "").toLowerCase();
  return text === marker || (core.length >= 6 && /\d/.test(core) && text.toLowerCase().includes(core));
}

/** An operation for each method and shape, by `shapeKey`. Its effect is still to be labelled. */
export function operationsOf(all: Placed[]): Map<string, Operation> {
  const operations = new Map<string, Operation>();
  for (const [shape, onPath] of groupBy(all, (each) => each.shape)) {
    const taken = onPath.flatMap(({ request }) => [...Object.keys(request.query), ...Object.keys(request.body)]);
    const names = onPath[0].slots.map(({ argument }) => {
      let name = argument.replace(/\W/g, "_");
      while (taken.includes(name)) name = `path_${name}`;
      taken.push(name);
      return name;
    });
    const queue = [...names];
    const template = shape.replace(/\{\}/g, () => `{${queue.shift()}}`);
    const byMethod = groupBy(onPath, ({ request }) => methodOf(request));
    for (const [method, group] of byMethod) {
      const requests = group.map(({ request }) => request);
      const body = bodyKindIn(requests);
      const inPath = names.map((name): Param => ({ name, type: "string", source: "path", required: true }));
      operations.set(shapeKey(group[0]), {
        path: operationId(withoutEmptySegments(template), method, byMethod.size),
        template,
        method,
        effect: "write",
        effect_unsure: true,
        params: [...inPath, ...paramsIn(requests, "query", false), ...paramsIn(requests, "body", body === "json")],
        ...(body && { body }),
        ...(requests.some((each) => Object.keys(each.body).some(isMadeUpKey)) && { open_body: true }),
      });
    }
  }
  return operations;
}

/** The value of each parameter in a request, by its name in the operation. */
export function valuesIn({ request, slots }: Placed, { params }: Operation): Record<string, unknown> {
  const inPath = params.filter(({ source }) => source === "path").map(({ name }, index) => [name, slots[index]?.value]);
  const all = Object.entries({ ...Object.fromEntries(inPath), ...request.query, ...request.body });
  return Object.fromEntries(all.filter(([, value]) => value !== null));
}

function bodyKindIn(requests: RequestEvent[]): Operation["body"] {
  return requests.find(({ bodyKind }) => bodyKind)?.bodyKind;
}

function paramsIn(requests: RequestEvent[], source: "query" | "body", isJson: boolean): Param[] {
  const byName = groupBy(
    requests.flatMap((request) => Object.entries(request[source])),
    ([name]) => name,
  );
  // No mapping says what a key is, so the contract at least says that it has to come.
  const isAlwaysKey = (name: string, values: unknown[]): boolean =>
    values.length === requests.length &&
    distinct(values).length === 1 &&
    holdsKey(name, values[0]) &&
    !/mark\d+q/.test(JSON.stringify(values));
  return [...byName]
    .filter(([name]) => source === "query" || !isMadeUpKey(name))
    .map(([name, pairs]) => {
      const [type = "any", other] = distinct(
        pairs.filter(([, value]) => value !== null).map(([, value]) => jsonTypeOf(value)),
      );
      return {
        name,
        type: isJson ? (other ? "any" : type) : "string",
        source,
        required: isAlwaysKey(
          name,
          pairs.map(([, value]) => value),
        ),
      };
    });
}

function jsonTypeOf(value: unknown): string {
  return Array.isArray(value) ? "array" : typeof value;
}
