// `ghidra-mcp-harness/msw`

import { Type } from "@sinclair/typebox";
import { type HttpHandler, http } from "msw";
import { InputError } from "../../cases/format/io/input-error.ts";
import { closed, oneOf } from "../../cases/format/schema-parts.ts";
import { inProcessPlugin } from "../../fake-ghidra/carriers/in-process.ts";
import { argumentCheck } from "./argument-check.ts";
import { type FakeGhidra, type FakeGhidraOptions, PLUGIN_OPTIONS, preparePlugin } from "./plugin-setup.ts";

export interface MockGhidraOptions extends Pick<FakeGhidraOptions, "contract" | "lenient" | "token"> {
  /** The origin to answer for. Choose one with no real Ghidra, since a client that msw does not see goes there. */
  url: string;
  /** Which of the plugin's servers to imitate. Default: `gui`. */
  server?: "gui" | "headless" | undefined;
}

export interface MockGhidra extends FakeGhidra {
  /** They answer every request to `url`, whatever its method and path. */
  readonly handlers: HttpHandler[];
}

const checkOptions = argumentCheck(
  "options",
  Type.Partial(closed({ ...PLUGIN_OPTIONS, url: Type.String(), server: oneOf(["gui", "headless"]) })),
);

/** The fake of `startFakeGhidra` as msw handlers, for a bridge that runs inside the test's own process. */
export function mockGhidra(options: MockGhidraOptions): MockGhidra {
  checkOptions("mockGhidra", options);
  const { url, server = "gui" } = options;
  const address = URL.canParse(url) && new URL(url);
  if (!address || address.href !== `http://${address.host}/`) {
    throw new InputError("mockGhidra: options.url must be an origin with no path, such as http://127.0.0.1:18089.");
  }
  const { settings, present } = preparePlugin(options, server);
  const plugin = inProcessPlugin(settings, address);
  const handler = http.all(
    ({ request }) => new URL(request.url).origin === address.origin,
    ({ request }) => plugin.answer(request),
  );
  return { ...present(plugin), handlers: [handler] };
}
