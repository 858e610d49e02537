// Finds the call that plays a step's role. Tools are bound as the answers suite binds them, also on a fake.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { AnswerRole } from "../../../cases/format/answers.ts";
import { BINARY } from "../../../cases/format/placeholders.ts";
import type { Scenario, ScenarioStep } from "../../../cases/format/scenario.ts";
import { mappingOfCall, routeOfCall, type ToolCallParams } from "../../../cases/format/tool-map.ts";
import { rulesOf } from "../../../fake-ghidra/backends.ts";
import { type Answer, Examiner, inWords, isDeclined } from "../../answers/examiner.ts";
import { wholeOf } from "../../answers/listings.ts";
import { argumentsOf } from "../../answers/operations.ts";
import { chainIn, type Place } from "../../answers/program.ts";
import { refusalOf } from "../../answers/reach.ts";
import { type Bound, isRead } from "../../answers/roles.ts";
import { handlesOf, openProgram, poll } from "../../answers/setup.ts";
import { addressesBeside } from "../../judge/observe/answer.ts";
import type { Environment } from "../../session/environment.ts";
import { type ReadyServer, venueOf } from "../../session/ready.ts";
import { type Exchange, Incomplete } from "./tally.ts";

/** The server cannot do what the scenario asks, so nothing is known of its speed. */
export class NotRun extends Error {}

/** A fake takes any place. These are in the program of ghidra-mcp's recordings. */
const FAKE_PLACE = { name: "main", address: "0x40114a" };
const FAKE_ADDRESSES: Record<string, string> = { slow_function: "0x401192", small_function: "0x401136" };
const FAKE_BINARY = "/imports/other.elf";

export interface Play {
  scenario: Scenario;
  /** The scenario's own program, which is compiled outside the sandbox. */
  fixture?: { name: string; base64: string; functions: string[] } | undefined;
}

/** How a step is taken. */
export interface Part {
  route?: string | undefined;
  call(): ToolCallParams;
  /** A text without which its result is not the one that was asked for. */
  shows?: string | undefined;
}

export class Cast {
  /** The texts by which this attempt alone names its files and programs. */
  readonly ownNames: string[];
  readonly isReal: boolean;
  readonly #job: Play;
  readonly #environment: Environment;
  readonly #ready: ReadyServer;
  #examiner: Examiner | undefined;
  /** The functions of the scenario's own fixture, once it is open. */
  #places: Place[] = [];

  constructor(job: Play, environment: Environment, ready: ReadyServer) {
    this.#job = job;
    this.#environment = environment;
    this.#ready = ready;
    this.#examiner = ready.examiner;
    this.isReal = ready.examiner !== undefined;
    this.ownNames = [environment.home.root];
    this.#noteHandle(ready.examiner?.values.program);
  }

  /** Binding takes time, which a scenario without roles should not pay. */
  get #exam(): Examiner {
    // A fake holds nothing that a write could harm.
    this.#examiner ??= new Examiner({ ...venueOf(this.#environment, this.#ready.client), reach: "everything" });
    return this.#examiner;
  }

  /** Tries the role's tools until one works. */
  async partOf(role: AnswerRole, { of, args, replies }: ScenarioStep): Promise<Part> {
    const exam = this.#exam;
    const { backends } = this.#environment;
    const usual = this.#usualPlace(role);
    const given = {
      ...exam.mark([role]),
      text: "checked",
      ...(!this.isReal && { binary: backends.variables[BINARY] ?? FAKE_BINARY }),
    };
    const namesIt = this.isReal && (role === "function" || role === "decompile");
    const suits = (answer: Answer) => !namesIt || exam.holds([answer], { shows: [usual.name] });
    const tried: Answer[] = [];
    for (const operation of this.#players(role)) {
      // On a cold server, a trial would be the first call.
      const isTried = this.isReal || !this.#job.scenario.cold;
      const trial = isTried ? await exam.work(operation, { ...exam.around(usual), ...given }, { suits }) : undefined;
      if (trial && (trial.failed || !suits(trial))) {
        tried.push(trial);
        continue;
      }
      const template = trial?.template ?? operation.templates[0] ?? {};
      const filter = operation.needsFilter ? "_" : undefined;
      const route = this.#routeOf(operation);
      if (!this.isReal && replies) this.#requireScriptable(operation, replies);
      const call = (): ToolCallParams => {
        const values = { ...exam.values, ...exam.around(of ? this.#placeOf(of) : usual), ...given, filter };
        const made = { ...argumentsOf(operation, template, values), ...args };
        return { name: operation.tool.name, arguments: made };
      };
      const hasRows = !this.isReal && replies?.some(({ rows }) => rows);
      return { route, call, shows: namesIt ? (of ?? usual.name) : hasRows ? "function_0" : undefined };
    }
    const failure = tried.find((answer) => !isDeclined(answer));
    if (failure) throw new Incomplete(`no tool worked in the role ${role}: ${inWords(failure)}`);
    throw new NotRun(`the server declines the role ${role}: ${inWords(tried[0] as Answer)}`);
  }

  /** Set for a server that answers only calls with a progress token. */
  get sendsToken(): boolean {
    return this.#examiner?.sendsToken ?? false;
  }

  /** On a real Ghidra, a file is open only once the server lists its functions. */
  opening(step: number): () => Promise<Exchange[]> {
    const exam = this.#exam;
    const { fixture, scenario } = this.#job;
    this.#players("open");
    const [lister] = this.#players("functions") as [Bound];
    const binary = fixture ? join(this.#environment.home.root, fixture.name) : exam.venue.paths.binary;
    if (fixture) writeFileSync(binary, Buffer.from(fixture.base64, "base64"));
    const named = scenario.steps.flatMap(({ of }) => of ?? []);
    const shows = fixture?.functions ?? [this.#usualPlace("function").name, ...named];

    const isListed = async (opened: Answer): Promise<boolean> => {
      for (const program of await handlesOf(exam, binary, opened)) {
        const isWhole = (pages: Answer[]) => pages.every(({ failed }) => !failed) && exam.holds(pages, { shows });
        const pages = await wholeOf(exam, lister, { program }, isWhole);
        if (!isWhole(pages)) continue;
        exam.values = { ...exam.values, program };
        this.#noteHandle(program);
        // Ghidra loads a library at a base of its own choice.
        this.#places = shows.map((name) => {
          const [, digits] =
            /^(?:0x)?0*(\w+)/.exec(pages.flatMap(({ result }) => addressesBeside(result, name) ?? [])[0] ?? "") ?? [];
          return { name, ...(digits && { address: `0x${digits}` }) };
        });
        return true;
      }
      return false;
    };
    return () =>
      exam.patiently(async () => {
        const opened = (await openProgram(exam, binary)) as Answer;
        if (opened.failed) throw new Incomplete(`step ${step + 1} failed: ${inWords(opened)}`);
        if (!(await poll(exam.venue.startSeconds, () => isListed(opened))))
          throw new Incomplete(`step ${step + 1} opened a file, but ${lister.id} never listed ${shows.join(" and ")}`);
        // How often it had to be asked is no fact of the program.
        return [{ step, args: opened.args, result: { opened: true } }];
      });
  }

  /** Those that do more than was asked come last. Of the rest, the target's choices come first, then the simplest. */
  #players(role: AnswerRole): Bound[] {
    const exam = this.#exam;
    const { roles = {} } = this.#environment.settings.target;
    const chosen = Object.values(roles).flatMap((choice) =>
      typeof choice === "object" && "route" in choice ? choice.route : choice,
    );
    const rank = (operation: Bound): number =>
      (operation.words.some((word) => /^(batch|bulk|force|import)$/.test(word)) ? 1000 : 0) +
      (chosen.includes(this.#routeOf(operation) ?? "") ? 0 : 100) +
      (operation.words.includes(role) ? 0 : 10) +
      operation.params.filter(({ required }) => required).length;
    const players = exam.playing(role).sort((a, b) => rank(a) - rank(b));
    if (players.length > 0) return players;
    const refused = exam.operations.find((each) => each.role === role);
    throw new NotRun(
      refused
        ? `${refused.id} has the role ${role}, but ${refusalOf(refused, exam)?.reason}`
        : `no tool has the role ${role}. If one does that, give it the role under "answers" in the target`,
    );
  }

  #routeOf({ tool }: Bound): string | undefined {
    const { settings, routes } = this.#environment;
    return routeOfCall(settings.target, { call: tool.name }, routes);
  }

  #requireScriptable(operation: Bound, replies: NonNullable<ScenarioStep["replies"]>): void {
    const { target, contract } = this.#environment.settings;
    const { name } = operation.tool;
    if (!this.#routeOf(operation)) throw new NotRun(`it scripts a reply, and the target knows no route for ${name}`);
    const takesAnyResult = rulesOf(target).abilities(contract).includes("any-result");
    const handsOn = takesAnyResult && (mappingOfCall(target, { call: name })?.reply ?? "whole") === "whole";
    if (!handsOn && replies.some(({ rows }) => rows))
      throw new NotRun(`it scripts a listing, which ${name} does not hand on whole`);
  }

  #usualPlace(role: AnswerRole): Place {
    if (!this.isReal) return FAKE_PLACE;
    const { file, functions, spares } = this.#exam.program;
    const place = (isRead(role) ? undefined : spares[0]) ?? (file ? chainIn(file.truth).middle : functions[0]);
    if (!place) throw new NotRun("the server lists no function to ask about");
    return place;
  }

  #placeOf(name: string): Place {
    if (!this.isReal) return { name, address: FAKE_ADDRESSES[name] ?? FAKE_PLACE.address };
    const { functions, spares } = this.#exam.program;
    return [...functions, ...spares, ...this.#places].find((place) => place.name === name) ?? { name };
  }

  #noteHandle(handle: unknown): void {
    // A short one could be any part of a result.
    if (typeof handle === "string" && handle.length >= 8) this.ownNames.push(handle);
  }
}
