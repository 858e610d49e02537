// Reads a request's body as the media type that it claims, and holds it to what the operation takes of that type.

import type { Violation } from "../../cases/format/backend-events.ts";
import { type Media, type Operation, TEXT_BODY } from "../../cases/format/contract.ts";
import { isRecord, parseJson } from "../../cases/format/io/json.ts";
import { nestsTooDeep } from "../../cases/format/io/limits.ts";
import { BODY_FAULTS, type RequestBody } from "../http/dialect.ts";
import { MEDIA_TYPES } from "./document.ts";
import { type Checked, checkJson, checkTexts, strangers } from "./params.ts";
import { essenceOf, multipartOf, textsOf } from "./spelling.ts";
import { breachOf } from "./validate.ts";

export interface Body {
  fields: Record<string, unknown>;
  kind?: Operation["body"];
  /** Completes "The body …". */
  malformed?: string;
  strangers?: Violation[];
  violations?: Violation[];
}

export function readBody(content: RequestBody, contentType: string | undefined, route: Operation): Body {
  if (content === "unread") return { fields: {} };
  const offered = route.accepts?.media;
  const media = offered && mediaFor(offered, essenceOf(contentType), route.accepts?.any_content_type);
  if (content === "not-utf8" && (media?.as === "bytes" || media?.as === "multipart")) return { fields: {} };
  if (typeof content === "string") return { fields: {}, malformed: BODY_FAULTS[content] };
  const { text } = content;
  const params = media?.params ?? route.params.filter(({ source }) => source === "body");
  if (text === "") {
    if (route.accepts && !route.accepts.needs_body) return { fields: {} };
    const { violations } = checkJson(route, params, {});
    // An empty form is a form.
    if (violations.length === 0 && route.accepts && media?.as !== "form") {
      violations.push({ code: "missing-parameter", message: `${route.path} requires a body.` });
    }
    return { fields: {}, violations };
  }
  const json = parseJson(text);
  if (nestsTooDeep(json)) return { fields: {}, malformed: "nests too deep" };
  if (offered && !media) {
    const sent = contentType ? `is sent as ${essenceOf(contentType)}` : "has no Content-Type";
    const malformed = `${sent}, and the plugin reads ${offered.map(({ type }) => type).join(" or ")}`;
    return { fields: isRecord(json) ? json : {}, malformed };
  }

  const finish = (kind: Body["kind"], { fields, values, violations }: Checked): Body => {
    const known = [...route.params.filter(({ source }) => source !== "body"), ...params];
    const others = (media ? media.open : route.open_body) ? [] : strangers(route, known, "body", fields);
    const flaw = media?.whole && violations.length + others.length === 0 && breachOf(media.whole, values);
    if (flaw) {
      const code = flaw.startsWith("lacks") ? "missing-parameter" : "misread-value";
      violations.push({ code, message: `The body of ${route.path} ${flaw}.` });
    }
    return { kind, fields, strangers: others, violations };
  };
  switch (media?.as ?? route.body ?? guessedKind(isRecord(json), text, contentType)) {
    case "json":
      if (!isRecord(json)) return { fields: {}, malformed: "is not a JSON object" };
      return finish("json", checkJson(route, params, json));
    case "json-value":
      if (json === undefined) return { fields: {}, malformed: "is not JSON" };
      return finish("text", {
        ...checkJson(route, params, { [TEXT_BODY]: json }),
        fields: { [TEXT_BODY]: typeof json === "string" ? json : text },
      });
    case "form":
      if (isRecord(json)) return { fields: json, malformed: "is JSON, and the plugin reads a form" };
      return finish("form", checkTexts(route, params, textsOf(new URLSearchParams(text))));
    case "multipart": {
      const texts = multipartOf(text, contentType);
      return texts
        ? finish("form", checkTexts(route, params, texts))
        : { fields: {}, malformed: "is not a multipart form" };
    }
    default:
      return finish("text", checkTexts(route, params, textsOf([[TEXT_BODY, text]])));
  }
}

/** The most specific one. Clients often give no type for a text or for bytes. */
function mediaFor(offered: Media[], sent: string, takesAny = false): Media | undefined {
  for (const wanted of [sent, sent.replace(/\/.*/, "/*"), "*/*"]) {
    const media = offered.find(({ type }) => type === wanted);
    if (media) return media;
  }
  return offered.find(({ as }) => takesAny || (sent === "" && (as === "text" || as === "bytes")));
}

/** With no operation to say what the body is, its type and its content do. */
function guessedKind(isJson: boolean, text: string, contentType = ""): Operation["body"] {
  if (isJson) return "json";
  return contentType.startsWith(MEDIA_TYPES.form) && text.includes("=") ? "form" : "text";
}
