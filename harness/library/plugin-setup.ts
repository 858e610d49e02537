import { Type } from "@sinclair/typebox";
import type { Contract } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { loadTarget } from "../../cases/format/load-target.ts";
import { type ScriptedReply, ScriptedReplySchema } from "../../cases/format/reply.ts";
import type { Target } from "../../cases/format/target.ts";
import type { Profile } from "../../cases/format/vocabulary.ts";
import { loadHttpContract } from "../../fake-ghidra/backends.ts";
import { loadContract } from "../../fake-ghidra/ghidra-mcp/load.ts";
import { RouteTable } from "../../fake-ghidra/ghidra-mcp/rules/routes.ts";
import type { PluginOptions } from "../../fake-ghidra/http/plugin.ts";
import type { FakePlugin } from "../../fake-ghidra/http/server.ts";
import { argumentCheck } from "./argument-check.ts";
import { type CallLog, memoryLog } from "./call-log.ts";

export interface FakeGhidraOptions {
  /** Which of the plugin's servers to imitate. Default: `gui`, or `socket` with a socket. */
  server?: "gui" | "socket" | "headless" | undefined;
  /** On 127.0.0.1. Default: any free one. */
  port?: number | undefined;
  /** The path of a Unix socket, in the place of a port. */
  socket?: string | undefined;
  /** A ghidra-mcp checkout, or a folder from `contract record`. Default: the embedded contract. */
  contract?: string | undefined;
  /** Log violations, but answer as the real plugin does. */
  lenient?: boolean | undefined;
  /** Require this bearer token. */
  token?: string | undefined;
}

export interface FakeGhidra extends AsyncDisposable {
  /** `http://127.0.0.1:PORT`, or the socket's path. */
  readonly url: string;
  /** Each request, reply and hang-up so far. It grows as they happen. */
  readonly log: CallLog;
  /** Replaces a route's replies. Once they are spent, replies are ordinary again. A bad request is still refused. */
  script(route: string, replies: ScriptedReply[]): void;
  /** Sends the replies that are held under this name, and lets later ones pass. */
  release(hold: string): void;
  /** Drops every connection and refuses new ones. The log stays readable. */
  close(): Promise<void>;
}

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
  const table = new RouteTable(contract, profile);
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
