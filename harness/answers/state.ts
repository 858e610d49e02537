// Knows the program's state through the server's own reads, and tells when it has changed.

import type { AnswerRole } from "../../cases/format/answers.ts";
import { valueAt } from "../../cases/format/placeholders.ts";
import { factsIn } from "../judge/observe/answer.ts";
import type { Answer, Examiner } from "./examiner.ts";
import { largePage } from "./listings.ts";
import type { Values } from "./operations.ts";
import { at, type Place } from "./program.ts";
import { type Bound, isAimed } from "./roles.ts";

/** What the case of one operation works with. */
export interface Turn {
  exam: Examiner;
  state: State;
  operation: Bound;
  /** The function that its calls are aimed at. */
  place: Place;
}

interface View {
  read: Bound;
  /** Absent for a read of the whole program. */
  place: Place | undefined;
  values: Values;
  /** It may take a decompilation, so it is read only where variables are at stake. */
  isDeep: boolean;
  last: Answer;
}

/** Of each list, the first read that works is enough. */
const OF_PROGRAM: AnswerRole[][] = [["functions", "symbols"], ["bookmarks"], ["types"]];
const OF_FUNCTION: AnswerRole[][] = [["function"], ["comments", "decompile"], ["labels"], ["bytes"], ["variables"]];

export class State {
  /** These reads have shown a write, so that they show no change means something. */
  hasSeenChange = false;
  readonly #exam: Examiner;
  #views: View[] = [];
  #isDeep = false;

  constructor(exam: Examiner) {
    this.#exam = exam;
  }

  /** Chooses the reads that answer alike twice: of the program, the function that calls are aimed at, and the next. */
  async survey(): Promise<void> {
    const exam = this.#exam;
    const { spares, functions } = exam.program;
    const places = [spares[0], spares[1] ?? functions[0]].filter((place) => place !== undefined);
    const wanted = [
      ...OF_PROGRAM.map((roles) => ({ roles, place: undefined })),
      ...places.flatMap((place) => OF_FUNCTION.map((roles) => ({ roles, place }))),
    ];
    this.#views = [];
    for (const { roles, place } of wanted) {
      for (const read of exam.playing(...roles)) {
        if (this.#views.some((view) => view.read === read && !isAimed(read))) break;
        const asked = { length: 8, ...(read.role === "types" && { filter: "Marked" }), ...(place && at(place)) };
        const first = await exam.work(read, asked);
        if (first.failed) continue;
        const last = isAimed(read) ? first : await largePage(exam, read, asked);
        const limit = Object.keys(last.template).find((path) => last.template[path] === "${limit}");
        const values = { ...asked, limit: limit && valueAt(last.args, limit) };
        const view = {
          read,
          place: isAimed(read) ? place : undefined,
          values,
          isDeep: read.role === "variables",
          last,
        };
        if (exam.holds([await this.#read(view)], { sameAs: last })) this.#views.push(view);
        break;
      }
    }
  }

  /** Takes the variables into account while `body` runs. */
  async deeply<Result>(body: () => Promise<Result>): Promise<Result> {
    for (const view of this.#views.filter(({ isDeep }) => isDeep)) view.last = await this.#read(view);
    this.#isDeep = true;
    return body().finally(() => {
      this.#isDeep = false;
    });
  }

  /** After a call that may have changed anything. Returns false if the program can no longer be read. */
  async refresh(): Promise<boolean> {
    await this.#compare(() => undefined);
    return this.#views.length === 0 || this.#views.some(({ last, isDeep }) => !isDeep && !last.failed);
  }

  /** Claims that a call has changed nothing. With a `target`, it may have changed what its role is about. */
  unchangedBy(cause: Answer, { target, level }: { target?: Place | undefined; level?: "should" | undefined } = {}) {
    return this.#compare(({ place, last }, sameAs) => {
      if (!target || (place && place !== target))
        return this.#exam.claim("state.unchanged", [last], { sameAs, cause, level });
      const shows = place ? prototypesIn(sameAs, place, cause) : this.#otherNamesIn(sameAs, target);
      const addresses = place ? {} : this.#addressesIn(sameAs, shows);
      if (shows.length > 0) this.#exam.claim("state.unchanged", [last], { shows, addresses, since: sameAs, cause });
      return undefined;
    });
  }

  /** From a listing that is cut off, a write may push out a row. */
  #otherNamesIn(listing: Answer, target: Place): string[] {
    const { file, functions, spares } = this.#exam.program;
    const shows = [...functions, ...spares].flatMap((place) => (place === target ? [] : place.name));
    return file && this.#exam.holds([listing], { shows }) ? shows : [];
  }

  /** Two functions may swap their names. A listing that had other addresses before has its own case. */
  #addressesIn(listing: Answer, names: string[]): Record<string, string> {
    const { functions, spares } = this.#exam.program;
    const addresses = Object.fromEntries(
      [...functions, ...spares].flatMap(({ name, address }) =>
        address && names.includes(name) ? [[name, address]] : [],
      ),
    );
    return this.#exam.holds([listing], { addresses }) ? addresses : {};
  }

  /** Reads each view again. `claim` gives undefined for one that may have changed. */
  async #compare(claim: (view: View, before: Answer) => boolean | undefined): Promise<void> {
    for (const view of this.#views.filter(({ isDeep }) => this.#isDeep || !isDeep)) {
      const sameAs = view.last;
      view.last = await this.#read(view);
      if (claim(view, sameAs) !== undefined || view.last.failed) continue;
      this.hasSeenChange ||= !this.#exam.holds([view.last], { sameAs });
    }
  }

  #read({ read, place, values }: View): Promise<Answer> {
    return this.#exam.call(read, { ...values, ...(place && at(place)) });
  }
}

/** A write that only annotates a function leaves its prototype as it was. */
function prototypesIn({ result }: Answer, { name }: Place, { operation }: Answer): string[] {
  if (!/comment|label|bookmark/.test(`${operation.role}`) || !/^\w+$/.test(name)) return [];
  return (
    factsIn(result)
      .match(new RegExp(`\\w+ \\**${name}\\([^)\\n]*\\)`))
      ?.slice(0, 1) ?? []
  );
}
