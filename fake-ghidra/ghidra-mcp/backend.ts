import type { BackendRules } from "../../cases/format/backend.ts";
import { pluginAbilities } from "../abilities.ts";
import { parseStructure } from "../json-text.ts";
import { loadContract } from "./load.ts";
import { DRY_RUN, rollsBack } from "./rules/arguments.ts";
import { sameToPlugin } from "./rules/equivalence.ts";
import { fillMasks, maskVolatile } from "./rules/masks.ts";

export const USUAL_PORT = 8089;

/** The HTTP plugin of bethington/ghidra-mcp. */
export const ghidraMcp: BackendRules = {
  title: "the ghidra-mcp plugin",
  variants: ["gui", "headless", "socket"],
  sweptVariants: ["gui", "headless"],
  abilities: pluginAbilities,
  runsApart: true,
  hasOwnSchema: true,
  garblesQueryOn: ["gui"],
  programParam: "program",
  ports: Array.from({ length: 16 }, (_, index) => USUAL_PORT + index),
  tokenVariable: "GHIDRA_MCP_AUTH_TOKEN",
  trialFlag: DRY_RUN,
  rollsBack,
  load: loadContract,
  same: sameToPlugin,
  snapshotPair({ text: saved, masks = [] }, text) {
    // The fake replays a snapshot with its masks filled in, so both sides are filled before they are compared.
    const comparable = (given: string): unknown => {
      const filled = fillMasks(given.replaceAll("\r\n", "\n"));
      return parseStructure(filled) ?? filled;
    };
    return [comparable(saved), comparable(maskVolatile(text, masks))];
  },
};
