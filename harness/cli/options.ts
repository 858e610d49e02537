// What several commands share of their options.

import { type Command, InvalidArgumentError } from "commander";
import { InputError } from "../../cases/format/io/input-error.ts";

export const REFERENCE = "use the built-in reference server of the target, in place of a COMMAND";

/** `-- $SERVER` with the variable unset must not fall back on the config file's server. */
export function refuseEmptyCommand(command: Command): void {
  const { rawArgs } = (command.parent ?? command) as Command & { rawArgs: string[] };
  const dashes = rawArgs.indexOf("--");
  if (dashes >= 0 && !rawArgs[dashes + 1]?.trim()) {
    throw new InputError("The command after -- is empty. Give the one that starts your server, or leave out the --.");
  }
}

export function repeatable(choices?: readonly string[]): (value: string, earlier?: string[]) => string[] {
  return (value, earlier = []) => {
    if (choices && !choices.includes(value)) throw new InvalidArgumentError(`Use one of: ${choices.join(", ")}.`);
    return [...earlier, value];
  };
}

export function whole(most: number): (text: string) => number {
  return (text) => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from 1 to ${most}.`);
  };
}

export function seconds(text: string): number {
  if (Number(text) > 0 && Number(text) <= 3600) return Number(text);
  throw new InvalidArgumentError("Give a number of seconds above 0, up to 3600.");
}

/** A variable that CI left unset must not switch a check off. */
export function notBlank(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("It is empty.");
  return text;
}
