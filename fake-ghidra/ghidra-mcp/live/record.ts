import type { Operation } from "../../../cases/format/contract.ts";
import { InputError } from "../../../cases/format/io/input-error.ts";
import { isRecord } from "../../../cases/format/io/json.ts";
import { LIMITS } from "../../../cases/format/io/limits.ts";
import { parseStructure, quote } from "../rules/json-text.ts";
import { readsOf } from "./arguments.ts";
import type { LiveAddress } from "./client.ts";
import { maskReply } from "./mask.ts";
import { surveyProgram } from "./program.ts";
import { type Arguments, errorIn, Reader, type ReadRequest, requestFor } from "./reader.ts";
import type { Survey } from "./survey.ts";

/** Three servers and their routes have to fit in one contract. */
const MAX_BYTES = LIMITS.contractBytes / 4;

/** A line of `replies-PROFILE.jsonl`. */
export interface RecordedExchange extends ReadRequest {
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
  const reader = new Reader(address, survey.routes, options.seconds);
  const { samples } = await surveyProgram(reader, options.program);
  let bytes = 0;
  for (const { route, calls } of readsOf(reader.reads, samples, survey.profile)) {
    const outcome =
      typeof calls === "string"
        ? calls
        : await recordRoute(reader, route, { ...calls.least, ...namedProgram(options) });
    const size = Buffer.byteLength(JSON.stringify(outcome));
    if (typeof outcome === "string" || bytes + size > MAX_BYTES) {
      const reason = typeof outcome === "string" ? outcome : "the contract has reached its size limit";
      recorded.leftOut.push({ path: route.path, reason });
      continue;
    }
    bytes += size;
    recorded.exchanges.push(outcome);
  }
  refuseMostlyErrors(address, recorded.exchanges);
  return recorded;
}

function namedProgram({ program }: RecordOptions): Arguments {
  return program === undefined ? {} : { program };
}

/** Such a recording says nothing of the routes, and would take the place of one that does. */
function refuseMostlyErrors({ url }: LiveAddress, exchanges: RecordedExchange[]): void {
  const errors = exchanges.filter(({ error }) => error);
  if (errors.length * 2 < exchanges.length) return;
  const [first] = errors;
  const example = first ? `, such as ${quote(errorIn({ ...first, text: first.response }))} from ${first.path}` : "";
  throw new InputError(
    `${url}: ${errors.length} of its ${exchanges.length} replies are errors${example}. Nothing was written. ` +
      "Open a program that has been analysed, and record again.",
  );
}

/** The exchange, or why there is none. */
async function recordRoute(reader: Reader, route: Operation, args: Arguments): Promise<RecordedExchange | string> {
  const request = requestFor(route, args);
  const reply = await reader.send(request);
  if (typeof reply === "string") return reply;
  const json = parseStructure(reply.text);
  if (isRecord(json) && json.synthetic === true) return "a fake made the reply up";
  const secrets = reader.address.token ? [reader.address.token] : [];
  const { query, body } = request;
  return {
    ...request,
    ...JSON.parse(maskReply(JSON.stringify({ query, body }), secrets)),
    status: reply.status,
    content_type: reply.contentType,
    response: maskReply(reply.text, secrets),
    ...(errorIn(reply) !== undefined && { error: true }),
  };
}
