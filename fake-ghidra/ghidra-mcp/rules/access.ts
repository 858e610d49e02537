import type { Violation } from "../../../cases/format/backend-events.ts";
import type { Profile } from "../../../cases/format/vocabulary.ts";
import { quote } from "../../json-text.ts";

interface AccessHeaders {
  authorization?: string;
  origin?: string;
  host?: string;
}

const OPEN_PATHS = new Set(["/check_connection", "/health", "/mcp/health"]);
const LOOPBACK = String.raw`(127\.0\.0\.1|localhost|\[::1\])(:\d*)?`;
const LOOPBACK_HOST = new RegExp(`^(${LOOPBACK}|::1)$`, "i");
const LOOPBACK_ORIGIN = new RegExp(`^([a-z][a-z0-9+.-]*://)?${LOOPBACK}(/|$)`, "i");

/** A configured token replaces the Origin and Host tests, which the socket never makes. */
export function checkAccess(
  path: string,
  headers: AccessHeaders,
  profile: Profile,
  token?: string,
): Violation | undefined {
  const { authorization, origin, host } = headers;
  if (OPEN_PATHS.has(path)) return undefined;
  if (token) {
    if (/^bearer +(.*)$/i.exec(authorization ?? "")?.[1] === token) return undefined;
    const sent = authorization === undefined ? "no Authorization header" : "an Authorization header without the token";
    return { code: "bad-token", message: `The request has ${sent}, and the plugin answers 401.` };
  }
  if (profile === "socket") return undefined;
  if (origin && !LOOPBACK_ORIGIN.test(origin)) {
    return {
      code: "foreign-origin",
      message: `The Origin ${quote(origin)} is not loopback, and the plugin answers 403.`,
    };
  }
  if (host && !LOOPBACK_HOST.test(host)) {
    return { code: "foreign-host", message: `The Host ${quote(host)} is not loopback, and the plugin answers 403.` };
  }
  return undefined;
}
