// Settles once what a run masks, so that its logs, its cases and its baseline are all masked alike.

import type { Case } from "../../cases/format/case.ts";
import type { Contract } from "../../cases/format/contract.ts";
import {
  keysAmong,
  type Secret,
  secretsInCommand,
  secretsInSettings,
  secretsInVariables,
  textsToMask,
} from "../../cases/format/io/find-secrets.ts";
import { isPlain, looksRandom, SHORTEST_UNMISTAKABLE } from "../../cases/format/io/plain-values.ts";
import { MASK } from "../../cases/format/io/secrets.ts";
import type { Target } from "../../cases/format/target.ts";
import { writtenMappings } from "../../cases/format/tool-map.ts";
import type { Variant } from "../plan/subject.ts";
import type { Options } from "./config-file.ts";
import { type IsPublic, publicWords } from "./public-words.ts";

/** These hold what the user hands in, so a value is not public for being there. */
const HANDED_IN = ["env", "flags", "agent", "sends"];

export class RunSecrets {
  /** The texts to mask. It grows in place, and the run's settings hold it too. */
  readonly texts: string[] = [];
  readonly isPublic: IsPublic;
  readonly #names: string[] = [];

  constructor(options: Options, target: Target, contract: Contract, variants: Variant[]) {
    const { env: _env, url: _url, plugin: _plugin, command = [], ...flags } = options;
    const own = variants.flatMap(({ testCase, writtenFor }) => (writtenFor ? [] : testCase));
    const isShared = publicWords(options, () => [
      [flags, process.cwd(), command.filter((word) => word.includes("/") && isPlain(word))],
      contract,
      withoutHandedIn([target, variants.flatMap(({ testCase, writtenFor }) => (writtenFor ? testCase : []))]),
      own.map(({ id, steps }) => [id, steps.map(({ call, args = {} }) => [call, Object.keys(args)])]),
    ]);
    // A case may pass a secret as an argument. But a short one is more likely a piece of some other text there.
    this.isPublic = (text, secret) =>
      this.#isInName(text) ||
      isShared(text, secret) ||
      (text.length < SHORTEST_UNMISTAKABLE && withoutHandedIn(own).includes(text));

    const fixed = writtenMappings(target)
      .flatMap(({ sends = {} }) => keysAmong(sends))
      .filter(([, value]) => value !== MASK);
    this.add(fixed.map(([, value]) => ({ value, at: 0, isMarked: true })));
    this.addSetups([target, ...Object.values({ ...target.transports, ...target.features }), ...own]);
  }

  /** Names that the judge goes by, and that were not known when the run was planned. */
  open(names: string[]): void {
    this.#names.push(...names);
    this.texts.splice(0, this.texts.length, ...this.texts.filter((text) => !this.#isInName(text)));
  }

  add(secrets: Secret[]): void {
    this.texts.push(...textsToMask(secrets, this.isPublic).filter((text) => !this.texts.includes(text)));
  }

  /** What a target, a case or a scenario gives the server and the agent. */
  addSetups(setups: Pick<Case, "env" | "flags" | "agent">[]): void {
    const found = setups.flatMap(({ env = {}, flags = [], agent }) => [
      ...secretsInVariables(env),
      ...secretsInCommand(flags).flat(),
      ...secretsInSettings(agent),
    ]);
    this.add([...new Map(found.map((secret) => [JSON.stringify(secret), secret])).values()]);
  }

  #isInName(text: string): boolean {
    return !looksRandom(text) && this.#names.some((name) => name.includes(text));
  }
}

function withoutHandedIn(value: unknown): string {
  return JSON.stringify(value, (key, child) => (HANDED_IN.includes(key) ? undefined : child));
}
