// Holds the fake to a real plugin: both get the same reads, well and badly formed.

import type { Violation } from "../../../cases/format/backend-events.ts";
import type { Contract, Operation, Param, Recording } from "../../../cases/format/contract.ts";
import { routesOn } from "../../../cases/format/contract.ts";
import type { Profile } from "../../../cases/format/vocabulary.ts";
import { diffContracts } from "../../contract/diff.ts";
import { quote } from "../../json-text.ts";
import type { Drift } from "../check.ts";
import { Responder } from "../responder.ts";
import { RouteTable } from "../rules/routes.ts";
import { readsOf } from "./arguments.ts";
import type { LiveAddress, LiveReply } from "./client.ts";
import { maskReply } from "./mask.ts";
import { surveyProgram } from "./program.ts";
import { errorIn, Reader, type ReadRequest, requestFor, wireFormOf } from "./reader.ts";
import { surveyPlugin } from "./survey.ts";

interface Verification {
  profile: Profile;
  /** How many routes were read, with how many requests, and how many of those showed whether the fake is right. */
  counts: { routes: number; requests: number; decided: number };
  findings: Drift[];
  leftOut: { path: string; reason: string }[];
}

/** A good request with one thing changed. */
interface Variation {
  /** Completes "with …". */
  change: string;
  request: ReadRequest;
  /** The good request without the parameter, which shows whether that matters at all. */
  without?: ReadRequest;
}

const NO_ROUTE = "/no_such_route";

export async function verifyFake(
  address: LiveAddress,
  contract: Contract,
  options: { program?: string | undefined; seconds: number },
): Promise<Verification> {
  const { profile, routes } = await surveyPlugin(address, contract.routes);
  const reader = new Reader(address, routes, options.seconds);
  const { samples } = await surveyProgram(reader, options.program);
  const trial = new Trial(reader, new Responder({ profile, contract, lenient: true }, () => undefined));
  const faked = new Set(routesOn(contract.routes, profile).map(({ path }) => path));
  const leftOut: Verification["leftOut"] = [];
  const recordings: Recording[] = [];
  let tried = 0;

  for (const { route, calls } of readsOf(reader.reads, samples, profile).filter(({ route }) => faked.has(route.path))) {
    const { path } = route;
    if (typeof calls === "string") {
      leftOut.push({ path, reason: calls });
      continue;
    }
    const good = requestFor(route, calls.most);
    const reply = await trial.real(good);
    if (typeof reply === "string") {
      trial.findings.push({ kind: "no-reply", subject: path, message: `the real plugin gives no reply (${reply})` });
      continue;
    }
    const error = errorIn(reply) !== undefined;
    recordings.push({ server: profile, path, arguments: calls.most, response: reply.text, error });
    if (error) {
      leftOut.push({ path, reason: "the real plugin answers a good request with an error" });
      continue;
    }
    const isFirst = ++tried === 1 && !new RouteTable({ routes }, profile).run(NO_ROUTE);
    const variations = [
      { change: "good arguments", request: good },
      ...(isFirst ? [{ change: "a path that no route has", request: { ...good, path: NO_ROUTE } }] : []),
      ...variationsOf(route, good),
    ];
    for (const variation of variations) await trial.compare(good, variation);
  }
  // A plugin that has ended would otherwise pass for one that agrees.
  await surveyPlugin(address, contract.routes);

  const { changes } = diffContracts(contract, { source: address.url, routes, recordings });
  const drift = changes
    .filter(({ level }) => level !== "unsure")
    .map(({ kind, route, message }) => ({ kind, subject: route, message: `on the real plugin, ${message}` }));
  const counts = { routes: tried, requests: trial.requests, decided: trial.decided };
  return { profile, counts, findings: [...drift, ...trial.findings], leftOut };
}

function variationsOf({ method, params }: Operation, good: ReadRequest): Variation[] {
  const withValue = (name: string, source: Param["source"], value: unknown, base = good): ReadRequest => {
    const { [name]: _, ...others } = (source === "query" ? base.query : base.body) ?? {};
    return { ...base, [source]: value === undefined ? others : { ...others, [name]: value } };
  };
  const ofParams = params.flatMap((param): Variation[] => {
    const { name, source, aliases = [] } = param;
    const value = (source === "query" ? good.query : good.body)?.[name];
    if (value === undefined) return [];
    const without = withValue(name, source, undefined);
    const spelt = otherSpellings(param, value).map(([how, spelling]) => ({
      change: `${name} as ${how}`,
      request: withValue(name, source, spelling),
    }));
    const misplaced = source === "body" && typeof value === "string";
    return [
      ...(param.required ? [{ change: `no ${name}`, request: without }] : []),
      ...[
        ...spelt,
        ...aliases.map((alias) => ({
          change: `${name} as ${alias}`,
          request: withValue(alias, source, value, without),
        })),
        ...(misplaced ? [{ change: `${name} in the query`, request: withValue(name, "query", value, without) }] : []),
      ].map((variation) => ({ ...variation, without })),
    ];
  });
  // A read of the whole program may be costly, and has little to get wrong.
  if (Object.keys({ ...good.query, ...good.body }).every((name) => name === "program")) return ofParams;
  const otherMethod = { ...good, method: method === "GET" ? "POST" : "GET", body: null };
  return [
    ...ofParams,
    { change: "a parameter that it does not have", request: withValue("undeclared", "query", "1") },
    { change: `the method ${otherMethod.method}`, request: otherMethod },
  ];
}

function otherSpellings({ type, source }: Param, value: unknown): [how: string, value: unknown][] {
  if (type === "integer") return source === "query" ? [["a decimal", `${value}.0`]] : [["text", String(value)]];
  if (typeof value === "object") return [["JSON text", JSON.stringify(value)]];
  return source === "body" && typeof value === "string" ? [["a list", [value]]] : [];
}

/** Sends requests to both sides, and keeps where the real plugin does not do what the fake says of it. */
class Trial {
  readonly findings: Drift[] = [];
  requests = 0;
  decided = 0;
  readonly #reader: Reader;
  readonly #fake: Responder;
  readonly #replies = new Map<string, LiveReply | string>();

  constructor(reader: Reader, fake: Responder) {
    this.#reader = reader;
    this.#fake = fake;
  }

  async real(request: ReadRequest): Promise<LiveReply | string> {
    const key = JSON.stringify(request);
    const reply = this.#replies.get(key) ?? (await this.#reader.send(request));
    this.#replies.set(key, reply);
    return reply;
  }

  async compare(good: ReadRequest, variation: Variation): Promise<void> {
    const { change, request } = variation;
    const report = (kind: string, message: string): void =>
      void this.findings.push({ kind, subject: good.path, message: `with ${change}, ${message}` });
    this.requests += 1;
    const real = await this.real(request);
    if (typeof real === "string") return report("no-reply", `the real plugin gives no reply (${real})`);

    const { method, target, body = "", contentType } = wireFormOf(request);
    const inspection = this.#fake.inspect(
      { method, url: target, headers: { "content-type": contentType } },
      { text: body },
    );
    const route = this.#fake.routeToRun(inspection);
    const faked = route ? this.#fake.ordinaryAnswer(route, inspection) : this.#fake.turnAway(inspection);
    const [ofFake, ofReal] = [faked, real].map((reply) => `${reply.status} ${reply.contentType}`);
    const isRight = ofFake === ofReal && (await this.#agrees(inspection.violations[0], real, good, variation));
    if (isRight === undefined) return;
    this.decided += 1;
    if (isRight) return;
    const [violation] = inspection.violations;
    if (ofFake !== ofReal) report("status", `the fake answers ${ofFake}, and the real plugin ${ofReal}`);
    else {
      const kind = !violation ? "too-lenient" : isHarmless(violation, good) ? "misjudged" : "too-strict";
      const verdict = violation ? `says ${quote(violation.message)}` : "finds no fault";
      report(kind, `the fake ${verdict}, and the real plugin answers ${quote(real.text)}`);
    }
  }

  /** Whether the real reply bears out the fake's verdict. Undefined if the replies cannot tell. */
  async #agrees(violation: Violation | undefined, real: LiveReply, good: ReadRequest, { request, without }: Variation) {
    const hasFailed = errorIn(real) !== undefined;
    if (request === good || violation?.code === "unknown-route") return request !== good || !violation;
    if (violation?.code === "missing-parameter" && !without) return hasFailed;
    // A parameter was left out, which may well change the reply.
    if (!violation && !without) return !hasFailed;

    const matches = (reply: LiveReply | string): boolean =>
      typeof reply !== "string" && sameReply(reply.text, real.text);
    const isAsGood = matches(await this.real(good));
    // A reply that differs from one call to the next shows nothing by differing.
    if (!violation || isHarmless(violation, good))
      return isAsGood || ((await this.#isSteady(good)) ? false : undefined);
    if (!isAsGood) return true;
    return without && !matches(await this.real(without)) ? false : undefined;
  }

  async #isSteady(request: ReadRequest): Promise<boolean> {
    const [first, again] = [await this.real(request), await this.#reader.send(request)];
    return typeof first !== "string" && typeof again !== "string" && sameReply(first.text, again.text);
  }
}

/** The fake says of such a mistake that the plugin answers as if it had not been made. */
function isHarmless({ code }: Violation, good: ReadRequest): boolean {
  return code === "undeclared-parameter" || (code === "wrong-method" && good.method === "GET");
}

function sameReply(a: string, b: string): boolean {
  return maskReply(a, []) === maskReply(b, []);
}
