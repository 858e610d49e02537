import { createHash } from "node:crypto";
import { estimateTokenCount } from "tokenx";
import { isRecord } from "../../../cases/format/io/json.ts";
import { isFailure } from "../../judge/observe/answer.ts";
import { looksFailed, readToolResult } from "../../judge/observe/result.ts";
import { type Facts, factsOf, sha256Of, show } from "./facts.ts";

const SAMPLES_FOR_A_STEP = 3;

/** The attempt did not do the scenario's work, so its time means nothing. */
export class Incomplete extends Error {}

export interface Exchange {
  step: number;
  args?: unknown;
  result: unknown;
  /** The harness chose the call, so even a doubt that it worked rules it out. */
  isByRole?: boolean;
  /** A text that the result has to hold. */
  shows?: string | undefined;
}

interface Size {
  bytes: number;
  tokens: number;
}

export function sizeOf(json: string): Size {
  return { bytes: Buffer.byteLength(json), tokens: estimateTokenCount(json) };
}

/** Sums up results as they come, in constant memory. A result that repeats is examined once. */
export class Tally {
  readonly arguments: Size = { bytes: 0, tokens: 0 };
  readonly results: Size = { bytes: 0, tokens: 0 };
  readonly #ignore: readonly string[];
  readonly #ownNames: readonly string[];
  readonly #hash = createHash("sha256");
  readonly #samples: Map<string, unknown>[] = [];
  readonly #latest: { json: string; sha256: string; arguments: Size; results: Size }[] = [];

  /** `ownNames` differ between two runs of one server, so they are no facts. */
  constructor(ignore: readonly string[], ownNames: readonly string[] = []) {
    this.#ownNames = ownNames;
    this.#ignore = ignore;
  }

  add({ step, args, result, isByRole, shows }: Exchange): void {
    const json = JSON.stringify(result);
    let seen = this.#latest[step];
    if (seen?.json !== json) {
      const read = isRecord(result) && readToolResult({ jsonrpc: "2.0", result });
      if (!read || (isByRole ? isFailure : looksFailed)(read))
        throw new Incomplete(`step ${step + 1} failed: ${show(result, 300)}`);
      if (shows && !json.includes(shows))
        throw new Incomplete(`step ${step + 1} did not show ${shows}: ${show(result, 300)}`);
      // MCP reads a missing isError as false.
      const facts = factsOf({ isError: false, ...result }, this.#ignore, this.#ownNames);
      const sha256 = sha256Of(JSON.stringify(facts));
      const samples = this.#samples[step] ?? new Map();
      if (samples.size < SAMPLES_FOR_A_STEP) this.#samples[step] = samples.set(sha256, facts);
      seen = { json, sha256, arguments: sizeOf(JSON.stringify(args) ?? ""), results: sizeOf(json) };
      this.#latest[step] = seen;
    }
    this.#hash.update(seen.sha256);
    for (const part of ["arguments", "results"] as const) {
      this[part].bytes += seen[part].bytes;
      this[part].tokens += seen[part].tokens;
    }
  }

  facts(): Facts {
    return { sha256: this.#hash.digest("hex"), samples: this.#samples.map((samples) => [...samples.values()]) };
  }
}
