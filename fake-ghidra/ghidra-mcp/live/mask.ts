import { isSecretName } from "../../../cases/format/io/find-secrets.ts";
import { maskText } from "../../../cases/format/io/secrets.ts";
import { parseStructure, QUOTED } from "../../json-text.ts";

const FOLDER = "/masked/";
const MASKED = "masked";

const PERSONAL_KEY = /session_?id|^(user(_?name)?|owner|author)$/i;
const HOST_KEY = /(^|_)(host(_?name)?|server(_address|_info)?)$/i;
/** Other keys, such as `path`, also hold places inside a Ghidra project, which say nothing about the machine. */
const FILE_KEY = /executable|project_path|file_path|location|dir(ectory)?$|cwd/i;
const VOLATILE_KEY = /^pid$|_ms$|uptime|^(used|free|total|max)_memory(_mb)?$|^(active_requests|completed_tasks)$/i;

const ROOTS = "home|Users|root|tmp|var|opt|usr|mnt|media|srv|run|data|private|Volumes|work|workspace";
const NAME = String.raw`[^\\/:*?"<>|\n]{1,255}`;

/** In order. Each repeat is bounded, so that no reply can make a search quadratic. */
const IN_TEXT: [RegExp, string][] = [
  [/\b([a-z][a-z+]{1,15}):\/\/[^\s/"']+/gi, "$1://localhost"],
  [/(?<![\w.])\d{1,3}(\.\d{1,3}){3}(:\d+)?(?!\w|\.\d)/g, "localhost"],
  [/\[[\da-f]{0,4}(:[\da-f]{0,4}){2,7}\]:\d+/gi, "localhost"],
  // A home folder at the end of a path is a user's name, not a file's.
  [/([\\/](?:home|Users)[\\/])[^\\/\s"]+(?=$|")/g, `$1${MASKED}`],
  [
    new RegExp(String.raw`(?:/?\b[A-Za-z]:[\\/]|(?<![\w\\])\\\\(?=\w[\w.-]{0,63}\\\w{2}))(?:${NAME}[\\/]){1,64}`, "g"),
    FOLDER,
  ],
  [new RegExp(String.raw`(?<![\w/.])/(?:${ROOTS})/(?:${NAME}/){0,64}`, "g"), FOLDER],
  [/\b\d{8}-\d{6}\b/g, "20260101-000000"],
  [/\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?/g, "2026-01-01T00:00:00"],
  [/\b[A-Z][a-z]{2} [A-Z][a-z]{2} \d\d \d\d:\d\d:\d\d \S{1,9} \d{4}\b/g, "Thu Jan 01 00:00:00 UTC 2026"],
];

const STRING_OR_NUMBER = new RegExp(String.raw`(${QUOTED})(\s*:)?|-?\d[\d.eE+-]*`, "g");
const MEMORY_FIGURES = /("memory_mb"\s*:\s*)(\{[^{}]{0,400}\})/g;

/**
 * Puts fixed stand-ins in the place of what names a machine, a person or a moment. JSON stays JSON, with the same
 * types. The text is edited in place, because a round trip through JSON.parse would round 64-bit numbers.
 */
export function maskReply(reply: string, secrets: readonly string[]): string {
  if (!parseStructure(reply)) return maskValue("", reply, secrets);
  let key = "";
  const masked = reply.replace(STRING_OR_NUMBER, (written, quoted?: string, colon?: string) => {
    if (quoted === undefined) return VOLATILE_KEY.test(key) ? "1" : written;
    const value: string = JSON.parse(quoted);
    const safe = maskValue(colon ? "" : key, value, secrets);
    if (colon) key = value;
    return safe === value ? written : `${JSON.stringify(safe)}${colon ?? ""}`;
  });
  return masked.replace(MEMORY_FIGURES, (_, name, figures) => `${name}${figures.replace(/\d+/g, "1")}`);
}

function maskValue(key: string, value: string, secrets: readonly string[]): string {
  if (value !== "" && (isSecretName(key) || PERSONAL_KEY.test(key))) return MASKED;
  if (value !== "" && HOST_KEY.test(key)) return "localhost";
  const withoutSecrets = maskText(value, secrets, MASKED);
  const text = IN_TEXT.reduce((sofar, [pattern, standIn]) => sofar.replace(pattern, standIn), withoutSecrets);
  return FILE_KEY.test(key) || /\.(gpr|rep)$/.test(text) ? text.replace(/^\/.*\//s, FOLDER) : text;
}
