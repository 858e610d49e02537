// Makes the suite's calls, and writes into the log what has to be true of their results. The judge decides from there.

import { setTimeout as sleep } from "node:timers/promises";
import type { AnswerRole, Claim } from "../../cases/format/answers.ts";
import { SETUP_ROLES } from "../../cases/format/answers.ts";
import type { Step } from "../../cases/format/step.ts";
import { shortened } from "../../reports/plain-text.ts";
import { breachOf } from "../judge/checks/answers.ts";
import { crashIn, factsIn, isFailure } from "../judge/observe/answer.ts";
import { readToolResult, type ToolResult } from "../judge/observe/result.ts";
import { attemptsAt, isNamedIn, isQuotedIn, Memory } from "./guesses.ts";
import { argumentsOf, type Parameter, placeholdersOf, type Template, type Values } from "./operations.ts";
import { type Place, type Program, valuesAround } from "./program.ts";
import { refusalOf } from "./reach.ts";
import { type Bound, bind, isHandle, isPlace, takes, termsOf } from "./roles.ts";
import type { Gap, Venue } from "./venue.ts";

export interface Answer {
  /** The line of its step in the log. */
  line: number;
  operation: Bound;
  template: Template;
  args: Values;
  result: ToolResult;
  failed: boolean;
}

type Claimed = Omit<Claim, "rule" | "tool" | "steps" | "cause" | "sameAs" | "since" | "unlike"> &
  Partial<Record<"cause" | "sameAs" | "since" | "unlike", Answer>>;

/** The server gave no answer, and has to be brought back before it is asked anything else. */
export class Unanswered extends Error {}

/** The server says that it does not do this here, so no other arguments would help. */
const DECLINES =
  /unavailable|not (available|supported|implemented|enabled|allowed|permitted)|unsupported(?! \w*(type|action|format|mode|scope))|disabled|read.only|\bGUI\b|headless mode|stopped before the live/i;
const AT_WORK =
  /(analy|index)\w*.{0,60}(incomplete|in progress|running|(?<!could |did |can ?)not (yet )?(complete|ready|finished|done))|not (yet )?(analy[sz]ed|indexed) yet/i;
/** The first may overtake an answer that is ready. */
const PINGS_BEFORE_CANCEL = 2;
/** Whether a task has ended by the next call depends on the machine. */
const TASK_AT_WORK = /\b(task|job)\b.{0,100}\b(running|pending|queued|cancell?ing|in progress)\b/i;
const ON_ARGUMENTS = /\b(required|missing|invalid|must|expected|validation|provide|specify)\b/i;
const POLL_MS = 250;
const MOST_ATTEMPTS = 10;
/** A call whose arguments were guessed may ask for more work than was meant. */
const GUESSED_PATIENCE = 3;

export class Examiner {
  readonly venue: Venue;
  readonly operations: Bound[];
  readonly memory = new Memory();
  /** The operations whose own cases have seen them work. */
  readonly worked = new Set<Bound>();
  program: Program = { functions: [], spares: [] };
  /** What the placeholders stand for in every call. */
  values: Values;
  /** Set for a server that answers only calls with a progress token. */
  sendsToken = false;
  /** Some read has shown what only Ghidra's analysis finds. */
  isAnalysed = false;
  /** Each call since the case began. */
  answers: Answer[] = [];
  readonly #results = new Map<number, ToolResult>();
  readonly #settled = new Set<string>();
  #steps: number | undefined;
  #marks = 100;
  #waitedMs = 0;
  #isPatient = false;

  constructor(venue: Venue) {
    this.venue = venue;
    this.operations = bind(venue.client.tools, venue.answers);
    this.values = { ...venue.paths };
  }

  /** The operations with these roles that may be called here. */
  playing(...roles: AnswerRole[]): Bound[] {
    return roles.flatMap((role) => this.operations.filter((each) => each.role === role && !refusalOf(each, this)));
  }

  /** Runs a case. Returns false if the server has stopped answering. */
  async inCase(id: string, title: string, body: () => Promise<Gap | undefined>): Promise<boolean> {
    const { log } = this.venue;
    log.append({ kind: "case", id, title });
    [this.#steps, this.answers] = [0, []];
    let gap: Gap | undefined;
    try {
      gap = await body();
      return true;
    } catch (error) {
      if (error instanceof Unanswered) return false;
      throw error;
    } finally {
      this.#steps = undefined;
      log.append({ kind: "case-end", id, ...(gap && { gap }) });
    }
  }

  /** Leaves the case inconclusive. Unlike a gap, no baseline can accept that. */
  abandon(reason: string): undefined {
    this.venue.log.append({ kind: "abandoned", reason });
  }

  /** A name that is in no program yet, and that the usual naming rules accept for such a thing. */
  mark(words: string[]): { new: string; text: string; mark: string } {
    this.#marks += 1;
    const [mark, terms] = [`Marked${this.#marks}`, termsOf(words).join(" ")];
    const prefix = /variable|parameter|field|member/.test(terms)
      ? "n"
      : /\bdata\b/.test(terms)
        ? "g_dw"
        : /^(?!.*(tag|comment)).*function/.test(terms)
          ? "Compute"
          : "";
    return { new: prefix + mark, text: `${mark} a+b is 100% (c)`, mark };
  }

  around(place: Place): Values {
    return valuesAround(place, this.program);
  }

  /** A function that no later case will use, or else the one that all share. */
  takeSpare(): Place | undefined {
    const { spares } = this.program;
    return spares.length > 2 ? spares.pop() : spares[0];
  }

  /** While Ghidra may be starting or analysing, each call gets as long as a start. */
  async patiently<Result>(body: () => Promise<Result>): Promise<Result> {
    this.#isPatient = true;
    return body().finally(() => {
      this.#isPatient = false;
    });
  }

  async restart(afresh: boolean): Promise<boolean> {
    const client = await this.venue.restart?.(afresh);
    if (client) this.venue.client = client;
    return client !== undefined;
  }

  /** Calls an operation in the way that has worked. All calls together wait for analysis as long as a start may take. */
  async call(operation: Bound, values: Values = {}, template = operation.templates[0] ?? {}): Promise<Answer> {
    for (;;) {
      const answer = await this.send(operation, values, template).answer();
      const isAtWork = answer.failed && [AT_WORK, TASK_AT_WORK].some((sign) => sign.test(factsIn(answer.result)));
      if (!isAtWork || this.#waitedMs >= this.venue.startSeconds * 1000) return answer;
      this.#waitedMs += POLL_MS;
      await sleep(POLL_MS);
    }
  }

  send(operation: Bound, values: Values, template = operation.templates[0] ?? {}, how: Step = {}) {
    const { client, log, stepSeconds, startSeconds } = this.venue;
    // Nearly every name has the one, and nearly every string the other.
    const filter = values.filter ?? (operation.needsFilter ? (operation.role === "strings" ? "e" : "_") : undefined);
    const args = argumentsOf(operation, template, { ...this.values, ...values, filter });
    const { name } = operation.tool;
    const isUnknownSize = !this.venue.isOwn && !this.program.file && !operation.role;
    const [line, index] = this.#step({
      call: name,
      ...(isUnknownSize && { orSkip: "the program may be too large for it to answer in time" }),
      ...how,
    });
    const request = client.send("tools/call", {
      name,
      arguments: args,
      ...(this.sendsToken && { _meta: { progressToken: line } }),
    });
    const isLong = this.#isPatient || /analy|open|load|import|index|assembl/.test(operation.words.join(" "));
    const seconds = Math.max(stepSeconds * (operation.role ? 1 : GUESSED_PATIENCE), isLong ? startSeconds : 0);
    return {
      cancel: async (): Promise<void> => {
        // A server that does one thing at a time would read the cancellation just as it answers, which ends some by
        // chance. One that answers pings meanwhile is still at work.
        for (let round = 0; round < PINGS_BEFORE_CANCEL && !request.settled; round += 1) {
          const ping = client.send("ping");
          await log.until(() => ping.settled || request.settled, seconds);
        }
        this.#step({ cancel: how.background });
        client.cancel(request);
      },
      answer: async (): Promise<Answer> => {
        const response = await client.wait(request, seconds);
        if (!response) {
          if (index !== undefined) log.append({ kind: "deadline", index, seconds });
          throw new Unanswered(`${name} was not answered`);
        }
        const result = readToolResult(response);
        const answer = { line, operation, template, args, result, failed: isFailure(result) };
        this.#results.set(line, result);
        this.answers.push(answer);
        return answer;
      },
    };
  }

  /**
   * Tries the ways to call an operation until one succeeds and `suits`, and keeps that way. Returns the best answer.
   * `onFailure` sees each call that failed, before the next is made.
   */
  async work(
    operation: Bound,
    values: Values,
    { suits, onFailure }: { suits?(answer: Answer): boolean; onFailure?(answer: Answer): Promise<unknown> } = {},
  ): Promise<Answer> {
    const all = { ...this.values, ...values };
    const isUsable = (template: Template): boolean =>
      placeholdersOf(template).every((name) => !/^(function|address)$/.test(name) || all[name] !== undefined);
    const usable = operation.templates.filter(isUsable);
    const tried: Answer[] = [];
    search: for (const base of usable.length > 0 ? usable : [{}]) {
      const attempts = attemptsAt(operation, base, this.memory, (template) => argumentsOf(operation, template, all));
      for (let next = attempts.next(""); !next.done && tried.length < MOST_ATTEMPTS; ) {
        const answer = await this.call(operation, values, operation.isWritten ? base : next.value);
        if (answer.failed && (await this.#worksOnlyWithFilter(answer, values))) continue;
        tried.push(answer);
        if (answer.failed) await onFailure?.(answer);
        if (answer.failed ? isDeclined(answer) : (suits?.(answer) ?? true)) break search;
        if (!answer.failed || operation.isWritten) break;
        next = attempts.next(factsIn(answer.result));
      }
    }
    const [first, last] = [tried[0], tried.at(-1)] as [Answer, Answer];
    const best = !last.failed && (suits?.(last) ?? true) ? last : (tried.find(({ failed }) => !failed) ?? first);
    if (best.failed)
      return isDeclined(last) ? last : (tried.find((each) => operation.role && !this.mayBlameArguments(each)) ?? first);
    if (suits?.(best) ?? true) this.settle(operation, best.template);
    if (SETUP_ROLES.some((role) => role === operation.role)) this.worked.add(operation);
    this.memory.note(operation, best.args, best.result);
    return best;
  }

  /** Whether a refusal may be the fault of the call's arguments. */
  mayBlameArguments({ operation, result, args, template }: Answer): boolean {
    const refusal = factsIn(result);
    // A tool that is about functions has to find one of the fixture's.
    const isFair = this.program.file && termsOf(operation.words).some((term) => /function|decompile/.test(term));
    const isBlamed = (param: Parameter): boolean =>
      !isHandle(param) &&
      !(isFair && isPlace(template[param.path])) &&
      (isNamedIn(param, refusal) || isQuotedIn(param, args, refusal));
    return !crashIn(result) && (ON_ARGUMENTS.test(refusal) || operation.params.some(isBlamed));
  }

  /** From now on the operation is called in this way. */
  settle(operation: Bound, template: Template): void {
    const { id, role, isSure } = operation;
    operation.templates = [template];
    if (!role || !isSure || this.#settled.has(id)) return;
    this.#settled.add(id);
    this.venue.log.append({ kind: "bound", operation: id, role, args: template });
  }

  /** Whether a claim would hold. Nothing is logged. */
  holds(answers: Answer[], claimed: Claimed): boolean {
    return !breachOf(claimOf("answer.true", "", answers, claimed), (line) => this.#results.get(line));
  }

  /** Logs what has to be true of some answers, and says whether it is. The tool at fault is the cause's, or theirs. */
  claim(rule: Claim["rule"], answers: Answer[], claimed: Claimed): boolean {
    const blamed = claimed.cause ?? answers[0];
    // An argument of unknown meaning may have made the answer what it is.
    const isGuessed =
      [blamed, ...answers].some((answer) => answer?.operation.isSure === false) && rule !== "state.unchanged";
    const level = isGuessed ? "should" : claimed.level;
    if (blamed && answers[0] && this.#steps !== undefined)
      this.venue.log.append({
        kind: "claim",
        ...claimOf(rule, blamed.operation.tool.name, answers, { ...claimed, level }),
      });
    return this.holds(answers, claimed);
  }

  /** Whether a claim holds. It is logged only if it `counts`, since a trial must leave no finding. */
  claimIf(counts: boolean, rule: Claim["rule"], answers: Answer[], claimed: Claimed): boolean {
    return counts ? this.claim(rule, answers, claimed) : this.holds(answers, claimed);
  }

  /** A schema may call a search's term optional. */
  async #worksOnlyWithFilter({ operation, template }: Answer, values: Values): Promise<boolean> {
    if (operation.needsFilter || values.filter !== undefined || !takes(operation, "filter")) return false;
    const filtered = await this.call({ ...operation, needsFilter: true }, values, template);
    // It may only have become ready in between.
    operation.needsFilter = !filtered.failed && (await this.call(operation, values, template)).failed;
    return operation.needsFilter;
  }

  #step(step: Step): [line: number, index: number | undefined] {
    const { log } = this.venue;
    const index = this.#steps === undefined ? undefined : this.#steps++;
    if (index !== undefined) log.append({ kind: "step", index, step });
    return [log.lines, index];
  }
}

export function inWords({ operation, result }: Answer): string {
  return `${operation.id} answered: ${shortened(result.text.replace(/\s+/g, " "), 200)}`;
}

export function isDeclined({ result, failed }: Answer): boolean {
  return failed && DECLINES.test(factsIn(result));
}

function claimOf(
  rule: Claim["rule"],
  tool: string,
  answers: Answer[],
  { cause, sameAs, since, unlike, ...rest }: Claimed,
): Claim {
  const lines = { cause: cause?.line, sameAs: sameAs?.line, since: since?.line, unlike: unlike?.line };
  return { rule, tool, steps: answers.map(({ line }) => line), ...rest, ...lines };
}
