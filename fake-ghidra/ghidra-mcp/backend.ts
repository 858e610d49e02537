import type { BackendRules } from "../../cases/format/backend.ts";
import { scriptedReplies } from "../../cases/format/case-parts.ts";
import { parseStructure } from "../json-text.ts";
import { loadContract } from "./load.ts";
import { DRY_RUN, rollsBack } from "./rules/arguments.ts";
import { sameToPlugin } from "./rules/equivalence.ts";
import { fillMasks, maskVolatile } from "./rules/masks.ts";

/** The HTTP plugin of bethington/ghidra-mcp. */
export const ghidraMcp: BackendRules = {
  title: "the ghidra-mcp plugin",
  variants: ["gui", "headless", "socket"],
  sweptVariants: ["gui", "headless"],
  speaksHttp: true,
  ports: Array.from({ length: 16 }, (_, index) => 8089 + index),
  tokenVariable: "GHIDRA_MCP_AUTH_TOKEN",
  trialFlag: DRY_RUN,
  rollsBack,
  load: loadContract,
  same: sameToPlugin,
  isFailure: ({ success, status }) => success === false || status === "error" || status === "rejected",
  snapshotPair({ text: saved, masks = [] }, text) {
    // The fake replays a snapshot with its masks filled in, so both sides are filled before they are compared.
    const comparable = (given: string): unknown => {
      const filled = fillMasks(given.replaceAll("\r\n", "\n"));
      return parseStructure(filled) ?? filled;
    };
    return [comparable(saved), comparable(maskVolatile(text, masks))];
  },
  harmOf({ code, parameter, message }) {
    if (code === "misplaced-parameter" && parameter === "program") {
      return "`program` travels in the wrong place, so the call hits the wrong binary.";
    }
    return code === "misread-value" && message.includes("is JSON inside a string")
      ? "The plugin wants a list or an object, and is sent its JSON as text. The tool has to take the structure itself, or parse the text."
      : undefined;
  },
  cannotPlay: (testCase) => (scriptedReplies(testCase).some(({ error }) => error) ? '"error"' : undefined),
};
