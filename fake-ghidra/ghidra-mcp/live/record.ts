import type { Operation } from "../../../cases/format/contract.ts";
import { isRecord } from "../../../cases/format/io/json.ts";
import { LIMITS, MIB } from "../../../cases/format/io/limits.ts";
import { valueAt } from "../../../cases/format/placeholders.ts";
import { parseStructure } from "../rules/json-text.ts";
import { SCHEMA_PATH } from "../rules/routes.ts";
import { describeFailure, type LiveAddress, send } from "./client.ts";
import { maskReply } from "./mask.ts";
import type { Survey } from "./survey.ts";

const MAX_REPLY_BYTES = 4 * MIB;
/** Three servers and their routes have to fit in one contract. */
const MAX_BYTES = LIMITS.contractBytes / 4;
const FUNCTIONS = "/list_functions";

/** A line of `replies-PROFILE.jsonl`. */
export interface RecordedExchange {
  method: string;
  path: string;
  query: Record<string, string>;
  body: Record<string, string> | null;
  status: number;
  content_type: string;
  response: string;
  error?: true;
}

export interface RecordedServer extends Survey {
  exchanges: RecordedExchange[];
  /** The known reads that have no recording. */
  leftOut: { path: string; reason: string }[];
}

export interface RecordOptions {
  /** Default: the plugin's current program. */
  program?: string | undefined;
  seconds: number;
}

/** Calls each known read of a surveyed plugin once, in turn. */
export async function recordReplies(
  address: LiveAddress,
  survey: Survey,
  options: RecordOptions,
): Promise<RecordedServer> {
  const recorded: RecordedServer = { ...survey, exchanges: [], leftOut: [] };
  const reads = survey.routes.filter((route) => route.effect === "read" && route.path !== SCHEMA_PATH);
  // The list of functions comes first, because it gives the others something to ask about.
  reads.sort((a, b) => Number(b.path === FUNCTIONS) - Number(a.path === FUNCTIONS));
  let samples = sampleArguments(undefined);
  let bytes = 0;
  for (const route of reads) {
    const outcome = await recordRoute(address, route, { ...samples, program: options.program }, options.seconds);
    const size = Buffer.byteLength(JSON.stringify(outcome));
    if (typeof outcome === "string" || bytes + size > MAX_BYTES) {
      const reason = typeof outcome === "string" ? outcome : "the contract has reached its size limit";
      recorded.leftOut.push({ path: route.path, reason });
      continue;
    }
    bytes += size;
    recorded.exchanges.push(outcome);
    if (route.path === FUNCTIONS) samples = sampleArguments(valueAt(parseStructure(outcome.response), "functions.0"));
  }
  return recorded;
}

type Samples = Record<string, string | undefined>;

/** Values for parameters, by name. */
function sampleArguments(firstFunction: unknown): Samples {
  const { name, address } = isRecord(firstFunction) ? firstFunction : {};
  const fixed = { type_name: "int", text: "0x2a", folder: "/", search_term: "a" };
  if (typeof name !== "string" || typeof address !== "string") return fixed;
  const hex = /^[\da-f]+$/i.test(address) ? `0x${address}` : address;
  return { ...fixed, address: hex, function_address: hex, name, function: name, function_name: name };
}

/** The exchange, or why there is none. */
async function recordRoute(
  address: LiveAddress,
  route: Operation,
  samples: Samples,
  seconds: number,
): Promise<RecordedExchange | string> {
  const { method, path, params } = route;
  if (path.startsWith("/server/")) return "it asks a Ghidra Server, and its reply names people and repositories";
  const given = new Map(Object.entries(samples).filter(([, value]) => value !== undefined));
  const lacking = params.find(({ name, required }) => required && !given.has(name));
  if (lacking) return `there is no sample value for its parameter ${lacking.name}`;
  // Many routes take a function by either its address or its name, and so require neither.
  const either = params.some(({ required }) => required)
    ? undefined
    : params.find(({ name }) => /^(function_)?address$/.test(name));
  const chosen = params.filter(
    (param) => given.has(param.name) && (param.required || param === either || param.name === "program"),
  );
  const argumentsIn = (place: string): Record<string, string> =>
    Object.fromEntries(
      chosen.filter(({ source }) => source === place).map(({ name }) => [name, given.get(name) ?? ""]),
    );
  const query = argumentsIn("query");
  const body = method === "POST" ? argumentsIn("body") : null;
  try {
    const { status, contentType, text } = await send(address, {
      method: method ?? "GET",
      target: `${path}?${new URLSearchParams(query)}`.replace(/\?$/, ""),
      ...(body && { body: JSON.stringify(body), contentType: "application/json" }),
      signal: AbortSignal.timeout(Math.ceil(seconds * 1000)),
      mostBytes: MAX_REPLY_BYTES,
    });
    if (status !== 200) return `the plugin answered ${status}`;
    const json = parseStructure(text);
    if (isRecord(json) && json.synthetic === true) return "a fake made the reply up";
    const secrets = address.token ? [address.token] : [];
    return {
      method,
      path,
      ...JSON.parse(maskReply(JSON.stringify({ query, body }), secrets)),
      status,
      content_type: contentType,
      response: maskReply(text, secrets),
      ...(isRecord(json) && Boolean(json.error) && { error: true }),
    };
  } catch (error) {
    return describeFailure(error);
  }
}
