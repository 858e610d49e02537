import { Type } from "@sinclair/typebox";
import type { Contract } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { loadTarget } from "../../cases/format/load-target.ts";
import { ScriptedReplySchema } from "../../cases/format/reply.ts";
import type { Target } from "../../cases/format/target.ts";
import type { Profile } from "../../cases/format/vocabulary.ts";
import { loadHttpContract } from "../../fake-ghidra/backends.ts";
import { loadContract } from "../../fake-ghidra/ghidra-mcp/load.ts";
import { RouteTable } from "../../fake-ghidra/ghidra-mcp/rules/routes.ts";
import type { PluginOptions } from "../../fake-ghidra/http/plugin.ts";
import type { FakePlugin } from "../../fake-ghidra/http/server.ts";
import { argumentCheck } from "./argument-check.ts";
import { memoryLog } from "./call-log.ts";
import type { FakeGhidra, FakeGhidraOptions } from "./fake-ghidra.ts";

export const PLUGIN_OPTIONS = {
  contract: Type.String(),
  lenient: Type.Boolean(),
  token: Type.String({ minLength: 1 }),
};

const checkReplies = argumentCheck("replies", Type.Array(ScriptedReplySchema));

// Read once, since each test starts a fake of its own.
let embedded: Contract | undefined;
let target: Target | undefined;

/** What the fake on a socket and the one behind msw share: a plugin's settings, and the face that it shows a user. */
export function preparePlugin(
  { contract: folder, lenient, token }: FakeGhidraOptions,
  profile: Profile,
): { settings: PluginOptions; present(plugin: FakePlugin): FakeGhidra } {
  embedded ??= loadContract();
  target ??= loadTarget("ghidra-mcp");
  const contract = folder === undefined ? embedded : loadHttpContract(folder);
  const table = new RouteTable(contract.routes, profile);
  const { log, append } = memoryLog({ routes: contract.routes, target });
  return {
    settings: { name: "ghidra", profile, contract, lenient, token, onEvent: append },
    present: ({ url, script, release, close }) => ({
      url,
      log,
      script(route, replies) {
        // A fault on a misspelt route would never fire, and the test would pass without it.
        if (contract.openApi ? !contract.routes.some(({ path }) => path === route) : table.run(route)?.path !== route) {
          throw new InputError(
            `script: the ${contract.openApi ? "contract" : `${profile} server`} has no route ${route}. Give its path, such as /set_comment.`,
          );
        }
        checkReplies("script", replies);
        script(route, replies);
      },
      release,
      close,
      [Symbol.asyncDispose]: close,
    }),
  };
}
