import { Type } from "@sinclair/typebox";
import { InputError } from "../../cases/format/io/input-error.ts";
import { closed, oneOf } from "../../cases/format/schema-parts.ts";
import { PROFILES } from "../../cases/format/vocabulary.ts";
import { startFakePlugin } from "../../fake-ghidra/carriers/start.ts";
import { argumentCheck, Port } from "./argument-check.ts";
import { type FakeGhidra, type FakeGhidraOptions, PLUGIN_OPTIONS, preparePlugin } from "./plugin-setup.ts";

const checkOptions = argumentCheck(
  "options",
  Type.Partial(
    closed({ ...PLUGIN_OPTIONS, server: oneOf(PROFILES), port: Port, socket: Type.String({ minLength: 1 }) }),
  ),
);

/** Starts the strict fake of the Ghidra plugin, as `ghidra-harness serve ghidra` does. */
export async function startFakeGhidra(options: FakeGhidraOptions = {}): Promise<FakeGhidra> {
  checkOptions("startFakeGhidra", options);
  const { port, socket, server = socket ? "socket" : "gui" } = options;
  if (socket && port !== undefined) throw new InputError("startFakeGhidra: give a port or a socket, not both.");
  const { settings, present } = preparePlugin(options, server);
  return present(await startFakePlugin({ ...settings, listen: socket ? { socket } : { port } }));
}
