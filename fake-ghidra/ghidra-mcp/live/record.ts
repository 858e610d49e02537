import { InputError } from "../../../cases/format/io/input-error.ts";
import { isRecord } from "../../../cases/format/io/json.ts";
import { LIMITS } from "../../../cases/format/io/limits.ts";
import { parseStructure, quote } from "../../json-text.ts";
import { readsOf } from "./arguments.ts";
import type { LiveAddress, LiveReply } from "./client.ts";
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

interface RecordOptions {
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
  const failures: string[] = [];
  let [asked, bytes] = [0, 0];
  for (const { route, calls } of readsOf(reader.reads, samples, survey.profile)) {
    const { path } = route;
    if (typeof calls === "string") {
      recorded.leftOut.push({ path, reason: calls });
      continue;
    }
    const request = requestFor(route, { ...calls.least, ...namedProgram(options) });
    const reply = await reader.send(request);
    const failure = typeof reply === "string" ? reply : errorIn(reply);
    asked += 1;
    if (failure !== undefined) failures.push(`${quote(failure)} from ${path}`);
    const outcome = typeof reply === "string" ? reply : exchangeOf(request, reply, address.token);
    const size = Buffer.byteLength(JSON.stringify(outcome));
    if (typeof outcome === "string" || bytes + size > MAX_BYTES) {
      recorded.leftOut.push({
        path,
        reason: typeof outcome === "string" ? outcome : "the contract has reached its size limit",
      });
      continue;
    }
    bytes += size;
    recorded.exchanges.push(outcome);
  }
  // Such a recording says nothing of the routes, and would take the place of one that does.
  if (failures.length * 2 >= asked) {
    throw new InputError(
      `${address.url}: ${failures.length} of ${asked} reads got an error or no reply${failures[0] ? `, such as ${failures[0]}` : ""}. ` +
        "Nothing was written. Open a program that has been analysed, and record again.",
    );
  }
  return recorded;
}

function namedProgram({ program }: RecordOptions): Arguments {
  return program === undefined ? {} : { program };
}

/** The exchange with its secrets masked, or why it is not kept. */
function exchangeOf(request: ReadRequest, reply: LiveReply, token: string | undefined): RecordedExchange | string {
  const json = parseStructure(reply.text);
  if (isRecord(json) && json.synthetic === true) return "a fake made the reply up";
  const secrets = token ? [token] : [];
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
