import type { Contract, Operation, ServerRules } from "../../../cases/format/contract.ts";
import type { Profile } from "../../../cases/format/vocabulary.ts";
import { isOfRelease } from "../labels.ts";

const PLAIN = { hasInstanceInfo: true, decodesQueryTwice: false, cutsJson: false, isShared: false };
const JSON_TYPE = "application/json; charset=UTF-8";

/** Those of the plugin from which the embedded contract was recorded. */
export const RECORDED_RULES: Record<Profile, ServerRules> = {
  gui: { ...PLAIN, contentType: "text/plain; charset=utf-8", decodesQueryTwice: true },
  socket: { ...PLAIN, contentType: JSON_TYPE },
  headless: { ...PLAIN, contentType: "text/plain; charset=UTF-8", hasInstanceInfo: false, cutsJson: true },
};

export function rulesOn(
  { routes, serverRules }: Pick<Contract, "routes" | "serverRules">,
  profile: Profile,
): ServerRules {
  // The release has mended the GUI's way of decoding a query.
  const isMended = routes.some(isOfRelease);
  return serverRules?.[profile] ?? { ...RECORDED_RULES[profile], ...(isMended && { decodesQueryTwice: false }) };
}

/** Without Java source, one class for all servers shows in the loss of the routes by which each told of itself. */
export function serverRulesShownBy(routes: Pick<Operation, "path" | "read_only">[]): Contract["serverRules"] {
  if (!routes.some(isOfRelease) || routes.some(({ path }) => path === "/health" || path === "/get_version"))
    return undefined;
  const shared = { ...PLAIN, contentType: JSON_TYPE, isShared: true };
  return { gui: shared, socket: shared, headless: shared };
}
