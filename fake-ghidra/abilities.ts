import type { Ability } from "../cases/format/backend.ts";
import type { Contract } from "../cases/format/contract.ts";

const ON_ANY_CARRIER: Ability[] = [
  "operations",
  "setup",
  "second",
  "restart",
  "overlap",
  "patience",
  "any-result",
  "drop-after-read",
  "short-body",
  "bad-http",
];

/** What the fake of a plugin can do. A message has no head, and a WebSocket's text is always UTF-8. */
export function pluginAbilities({ openApi: { carrier = "http" } = {} }: Contract): Ability[] {
  if (carrier === "websocket") return ON_ANY_CARRIER;
  const mayBeHttp = carrier === "http" || carrier === "any";
  return [...ON_ANY_CARRIER, "bad-utf8", ...(mayBeHttp ? (["redirect", "headers", "drop-before-read"] as const) : [])];
}
