import { setTimeout as sleep } from "node:timers/promises";
import {
  fillPlaceholders,
  keptPiece,
  type ModelScript,
  NOT_SHOWN,
  type ScriptedCall,
} from "../cases/format/model-script.ts";
import { MAIN_CONVERSATION, type ModelApiName, type ModelEvent } from "../cases/format/model-transcript.ts";
import { type ModelReply, RequestError, type ToolCall } from "./apis/model-api.ts";
import { type Dialect, findOffered, findServerTool, type ServerTool } from "./dialect.ts";
import { fullName, type ModelRequest, partsOf } from "./rules/request.ts";

/** What the model's owner knows of the server, as the run goes on. */
export interface ServerView {
  /** What it has listed so far, so that a renamed tool can be found by its description. */
  tools(): ServerTool[];
  /** Steps to take before the script, chosen when the conversation opens. */
  opening(): ModelScript;
  /** Is told when the model begins a step of the script. */
  onStep?(index: number): void | Promise<void>;
  /** Puts a call in the server's own terms, just before it is made. Throws to stop the script. */
  prepare(call: ScriptedCall): Promise<ScriptedCall>;
}

export const UNSEEN_SERVER: ServerView = { tools: () => [], opening: () => [], prepare: async (call) => call };

interface PlayerOptions {
  script: ModelScript;
  dialect: Dialect;
  server: ServerView;
  onEvent(event: ModelEvent): void;
  signal: AbortSignal;
  /** A request after the script's end is no mistake. */
  isPatient?: boolean | undefined;
}

interface Intent {
  tool: string;
  call: ToolCall;
  keep?: Record<string, string>;
}

/** Yields the calls of a turn, is resumed with the request that answers them, and returns the final text. */
type Play<Outcome> = AsyncGenerator<Intent[], Outcome, ModelRequest>;

interface Conversation {
  name: string;
  steps: ModelScript;
  play?: Play<string>;
  awaited: (Intent & { id: string })[];
  callsIssued: number;
  /** The tools that it has been offered so far. */
  seen: Set<string>;
  /** `answering` from a request until its reply. */
  state: "waiting" | "answering" | "over";
}

const RESULT_EXCERPT = 2000;

const promptOf = (name: string) => `Follow the script of [${name}].`;

/** Plays a script. Each conversation, the main one or a sub-agent's, advances only on the results that it waits for. */
export class ScriptPlayer {
  readonly #options: PlayerOptions;
  readonly #main: Conversation;
  readonly #subAgents: Conversation[] = [];
  readonly #kept = new Map<string, string>();
  #serial = 0;

  constructor(options: PlayerOptions) {
    this.#options = options;
    this.#main = {
      name: MAIN_CONVERSATION,
      steps: options.script,
      awaited: [],
      callsIssued: 0,
      seen: new Set(),
      state: "waiting",
    };
  }

  /** Throws `RequestError` for a request that the script does not expect. */
  async answer(request: ModelRequest, api: ModelApiName): Promise<ModelReply> {
    const { onEvent } = this.#options;
    const conversation = this.#conversationOf(request);
    const { name, state } = conversation;
    if (state === "over" && this.#options.isPatient) return { id: this.#nextId(), text: "Done." };
    if (state === "over") throw new RequestError(`The ${name} conversation got a request after its end.`);
    if (state === "answering") throw new RequestError(`The ${name} conversation got two requests at once.`);
    this.#takeResults(conversation, request);
    onEvent({ kind: "turn", conversation: name, api, tools: request.tools.length });
    this.#noteOffers(conversation, request);

    conversation.state = "answering";
    conversation.play ??= this.#play(conversation, request);
    const turn = await conversation.play.next(request);
    conversation.state = turn.done ? "over" : "waiting";
    if (turn.done) return { id: this.#nextId(), text: turn.value };

    conversation.awaited = turn.value.map((intent) => ({ ...intent, id: `call_${this.#nextId()}` }));
    conversation.callsIssued += turn.value.length;
    for (const { id, tool, call } of conversation.awaited) {
      onEvent({ kind: "issued", conversation: name, id, tool, as: fullName(call), args: call.args });
    }
    return { id: this.#nextId(), calls: conversation.awaited.map(({ id, call }) => ({ ...call, id })) };
  }

  #noteOffers({ name, seen }: Conversation, { tools }: ModelRequest): void {
    const { dialect, server, onEvent } = this.#options;
    const added = tools.filter((tool) => !seen.has(fullName(tool)));
    if (added.length === 0) return;
    for (const tool of added) seen.add(fullName(tool));
    const catalog = server.tools();
    const ofServer = new Set(catalog.map((tool) => findServerTool(tool.name, tools, dialect, catalog)));
    onEvent({ kind: "offered", conversation: name, tools: added.filter((tool) => !ofServer.has(tool)).map(fullName) });
  }

  #nextId(): string {
    return String(++this.#serial).padStart(6, "0");
  }

  #fill<Value>(value: Value): Value {
    return fillPlaceholders(value, (name) => this.#kept.get(name) ?? NOT_SHOWN);
  }

  #conversationOf({ history }: ModelRequest): Conversation {
    const texts = partsOf(history, "text");
    return this.#subAgents.find(({ name }) => texts.some(({ text }) => text.includes(promptOf(name)))) ?? this.#main;
  }

  #takeResults({ name, awaited, callsIssued }: Conversation, { history }: ModelRequest): void {
    const results = partsOf(history, "result");
    const answered = awaited.map((intent, index) => {
      // Gemini's clients may drop ids or put a prefix on them. Without ids, results go by position.
      const byPosition = results[callsIssued - awaited.length + index];
      const result = results.find(({ id }) => id?.endsWith(intent.id)) ?? (byPosition?.id ? undefined : byPosition);
      if (!result)
        throw new RequestError(`The ${name} conversation got a request without the result of ${intent.tool}.`);
      return { ...intent, text: result.text };
    });
    for (const { id, keep = {}, text } of answered) {
      const excerpt = text.slice(0, RESULT_EXCERPT);
      this.#options.onEvent({ kind: "result", conversation: name, id, characters: text.length, text: excerpt });
      for (const [piece, pattern] of Object.entries(keep)) this.#kept.set(piece, keptPiece(pattern, text));
    }
  }

  async *#play({ name, steps }: Conversation, opening: ModelRequest): Play<string> {
    const { dialect, server, onEvent, signal } = this.#options;
    let request = opening;
    let text = "Done.";
    for (const written of name === MAIN_CONVERSATION ? [...server.opening(), ...steps] : steps) {
      if (name === MAIN_CONVERSATION && steps.includes(written)) await server.onStep?.(steps.indexOf(written));
      const step = "delegate" in written ? written : this.#fill(written);
      if ("pause" in step) await sleep(step.pause, undefined, { signal });
      else if ("finish" in step) text = step.finish;
      else if ("offered" in step) {
        const isLeftOut = (tool: string): boolean => !findServerTool(tool, request.tools, dialect, server.tools());
        for (const { name: tool } of server.tools())
          if (isLeftOut(tool)) onEvent({ kind: "not-offered", conversation: name, tool });
      } else if ("delegate" in step) request = yield* this.#delegate(step, request);
      else if ("shell" in step) {
        if (!dialect.shell) throw new RequestError("The script uses the shell, and this agent's is not known.");
        const plain = dialect.shell(step.shell);
        const call = { ...plain, args: { ...plain.args, ...(step.escalated && dialect.escalation) } };
        request = yield [{ tool: "shell", call, keep: step.keep }];
      } else {
        const calls = await Promise.all(
          ("parallel" in step ? step.parallel : [step]).map((call) => (call.own ? call : server.prepare(call))),
        );
        const lookUps = calls.flatMap(({ call, deferred }) =>
          deferred && dialect.lookUp ? { tool: "look-up", call: dialect.lookUp(dialect.address(call)) } : [],
        );
        if (lookUps.length > 0) request = yield lookUps;
        const intents = calls.flatMap((call) => this.#intend(call, request, name));
        if (intents.length > 0) request = yield intents;
      }
    }
    onEvent({ kind: "finished", conversation: name });
    const call = dialect.finish?.(text);
    if (call && findOffered(request.tools, call)) yield [{ tool: "finish", call }];
    return text;
  }

  async *#delegate(
    { delegate: steps, to }: { delegate: ModelScript; to?: string },
    current: ModelRequest,
  ): Play<ModelRequest> {
    const name = `sub-agent-${this.#subAgents.length + 1}`;
    const calls = this.#options.dialect.delegate?.(promptOf(name), to);
    if (!calls) throw new RequestError("The script delegates, and this agent has no known sub-agent tool.");
    this.#subAgents.push({ name, steps, awaited: [], callsIssued: 0, seen: new Set(), state: "waiting" });
    let request = current;
    for (const { keep, ...call } of calls) request = yield [{ tool: "delegate", call: this.#fill(call), keep }];
    return request;
  }

  /** A real model cannot call what it was not shown, so neither does this one unless the step insists. */
  #intend(
    { call: tool, args = {}, keep, force, deferred, own }: ScriptedCall,
    request: ModelRequest,
    conversation: string,
  ): Intent[] {
    const { dialect, server, onEvent } = this.#options;
    if (own) return [{ tool: "own", call: { ...own, name: tool, args }, keep }];
    if (deferred) {
      if (!dialect.deferred)
        throw new RequestError("The script makes a deferred call, and this agent has no known tool for it.");
      return [{ tool, call: dialect.deferred({ ...dialect.address(tool), args }), keep }];
    }
    const offered = findServerTool(tool, request.tools, dialect, server.tools());
    if (!offered) onEvent({ kind: "not-offered", conversation, tool });
    if (!offered && !force) return [];
    const { name, namespace } = offered ?? dialect.address(tool);
    return [{ tool, call: { name, namespace, args }, keep }];
  }
}
