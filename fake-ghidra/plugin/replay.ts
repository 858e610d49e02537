import type { Route } from "../../cases/format/contract.ts";
import type { Profile } from "../../cases/format/vocabulary.ts";
import type { Recording } from "../contract/contract.ts";
import { type Answer, toolAnswer } from "./answers.ts";
import { DRY_RUN } from "./rules/arguments.ts";
import { sameToPlugin } from "./rules/equivalence.ts";
import type { Inspection } from "./rules/inspect.ts";

/** Picks the recorded reply whose request is closest. It never computes one. */
export class Replayer {
  readonly #recordings: Recording[];
  readonly #profile: Profile;
  readonly #byPath = new Map<string, Recording[]>();

  constructor(recordings: Recording[], profile: Profile) {
    this.#recordings = recordings;
    this.#profile = profile;
  }

  answer(route: Route, request: Inspection): Answer {
    const lacking = request.violations.find(({ code }) => code === "missing-parameter" || code === "malformed-request");
    let best: Recording | undefined;
    let bestDistance = Number.POSITIVE_INFINITY;
    for (const recording of this.#candidates(route.path)) {
      if (
        recording.arguments.dry_run &&
        !sameToPlugin(DRY_RUN, recording.arguments.dry_run, request.query.dry_run ?? request.body.dry_run)
      )
        continue;
      let distance = sameToPlugin(DRY_RUN, recording.arguments.dry_run, request.query.dry_run) ? 0 : 0.5;
      for (const param of route.params) {
        if (!sameToPlugin(param, recording.arguments[param.name], request[param.source][param.name])) distance++;
      }
      // A failure belongs to its own request, and a success must not answer a request that lacks an argument.
      if (distance >= bestDistance || (distance >= 1 && (recording.error || lacking))) continue;
      best = recording;
      bestDistance = distance;
    }
    if (best) return toolAnswer(this.#profile, "recorded", best.response);
    const outcome = lacking ? { error: lacking.message } : { status: "success" };
    return toolAnswer(this.#profile, "synthetic", JSON.stringify({ ...outcome, synthetic: true, route: route.path }));
  }

  /** This server's own recordings of a route; failing that the GUI's, and then any. */
  #candidates(path: string): Recording[] {
    let candidates = this.#byPath.get(path);
    if (!candidates) {
      const all = this.#recordings.filter((recording) => recording.path === path);
      const server = [this.#profile, "gui"].find((name) => all.some((recording) => recording.server === name));
      candidates = server ? all.filter((recording) => recording.server === server) : all;
      this.#byPath.set(path, candidates);
    }
    return candidates;
  }
}
