import type { Contract, Operation, Recording, ServerRules } from "../../cases/format/contract.ts";
import { sameJson } from "../../cases/format/io/json.ts";
import type { Profile } from "../../cases/format/vocabulary.ts";
import type { Answer, Inspection } from "../http/dialect.ts";
import { toolAnswer } from "./answers.ts";
import { DRY_RUN } from "./rules/arguments.ts";
import { bound } from "./rules/equivalence.ts";
import { rulesOn } from "./rules/servers.ts";

interface Candidate extends Pick<Recording, "response" | "error"> {
  dryRun: boolean;
  /** What the plugin bound to each of the route's parameters. */
  values: unknown[];
}

/** Picks the recorded reply whose request is closest. It never computes one. */
export class Replayer {
  readonly #recordings: Recording[];
  readonly #profile: Profile;
  readonly #rules: ServerRules;
  readonly #byPath = new Map<string, Candidate[]>();

  constructor(contract: Contract, profile: Profile) {
    this.#recordings = contract.recordings;
    this.#rules = rulesOn(contract, profile);
    this.#profile = profile;
  }

  answer(route: Operation, request: Inspection): Answer {
    const lacking = request.violations.find(({ code }) => code === "missing-parameter" || code === "malformed-request");
    const asked = route.params.map((param) => bound(param, request[param.source]?.[param.name]));
    const dryRun = bound(DRY_RUN, request.query.dry_run ?? request.body.dry_run) === true;
    let best: Candidate | undefined;
    let bestDistance = Number.POSITIVE_INFINITY;
    for (const candidate of this.#candidates(route)) {
      if (candidate.dryRun && !dryRun) continue;
      let distance = candidate.dryRun === dryRun ? 0 : 0.5;
      for (let index = 0; index < asked.length; index++)
        if (!sameJson(asked[index], candidate.values[index])) distance++;
      // A failure belongs to its own request, and a success must not answer a request that lacks an argument.
      if (distance >= bestDistance || (distance >= 1 && (candidate.error || lacking))) continue;
      best = candidate;
      bestDistance = distance;
    }
    if (best) return toolAnswer(this.#rules, "recorded", best.response);
    const outcome = lacking ? { error: lacking.message } : { status: "success" };
    return toolAnswer(this.#rules, "synthetic", JSON.stringify({ ...outcome, synthetic: true, route: route.path }));
  }

  /** Whether the reply to these arguments would be their own recording, and not just the nearest one. */
  hasRecorded(route: Operation, args: Record<string, unknown>): boolean {
    const asked = route.params.map((param) => bound(param, args[param.name]));
    const dryRun = bound(DRY_RUN, args.dry_run) === true;
    return this.#candidates(route).some(
      (candidate) => candidate.dryRun === dryRun && sameJson(asked, candidate.values),
    );
  }

  /** This server's own recordings of a route; failing that the GUI's, and then any. */
  #candidates({ path, params }: Operation): Candidate[] {
    let candidates = this.#byPath.get(path);
    if (!candidates) {
      // A reply with a status of its own came from the HTTP server, not from a route.
      const all = this.#recordings.filter((recording) => recording.path === path && recording.status === undefined);
      const server = [this.#profile, "gui"].find((name) => all.some((recording) => recording.server === name));
      candidates = all
        .filter((recording) => !server || recording.server === server)
        .map(({ response, error, arguments: given }) => ({
          response,
          error,
          dryRun: bound(DRY_RUN, given.dry_run) === true,
          values: params.map((param) => bound(param, given[param.name])),
        }));
      this.#byPath.set(path, candidates);
    }
    return candidates;
  }
}
