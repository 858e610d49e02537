import { describe, expect, test } from "vitest";
import { recordedExchanges, startFake } from "./plugin.testkit.ts";

/** The probes that make a mistake, by its code. Every other probe must pass clean. */
const MISTAKES = {
  "unknown-route": "unknown_path path_suffix path_subpath path_wrong_case path_near_miss auth_unknown_path",
  "wrong-profile": `read_health@gui auth_health@gui read_mcp_health@headless auth_mcp_health@headless
    read_mcp_instance_info@headless auth_instance_info@headless`,
  "wrong-method": `post_to_get_tool delete_to_get_tool options_to_get_tool head_to_get_tool get_to_post_tool_with_body
    put_to_post_tool query_param_in_body`,
  "undeclared-parameter": "undeclared_query undeclared_body dry_run_on_get_tool",
  "misplaced-parameter": "program_in_body dry_run_in_body",
  "missing-parameter": "missing_required_query missing_required_body null_for_string",
  "misread-value": `alias_loses_to_canonical int_word int_float int_hex int_empty int_too_big bool_query_1 bool_query_yes
    bool_body_number_1 bool_body_string_yes int_body_fraction number_for_string object_for_string number_for_address
    duplicate_query_key query_key_without_value query_percent_2B@gui query_percent_26@gui query_percent_3D@gui
    query_percent_25@gui query_percent_2541@gui query_raw_utf8 dry_run_1 dry_run_yes`,
  "ignored-dry-run": "dry_run_create_folder",
  "malformed-request":
    "query_bad_escape query_raw_pipe json_truncated json_array json_duplicate_key form_body body_over_limit",
  "bad-token": "auth_missing auth_wrong auth_schema auth_instance_info@gui",
  "foreign-origin": "origin_foreign origin_null",
  "foreign-host": "host_foreign",
};
const SEVERAL_MISTAKES = {
  body_params_in_query: ["misplaced-parameter", "misplaced-parameter"],
  alias_not_registered: ["undeclared-parameter", "missing-parameter"],
  json_empty: ["missing-parameter", "missing-parameter"],
  dry_run_error: ["missing-parameter", "missing-parameter"],
};
const STATUS = {
  "unknown-route": 404,
  "wrong-profile": 404,
  "wrong-method": 405,
  "bad-token": 401,
  "foreign-origin": 403,
  "foreign-host": 403,
};

function expectedCodes(name, profile) {
  const listed = (names) => names.split(/\s+/).some((entry) => entry === name || entry === `${name}@${profile}`);
  return SEVERAL_MISTAKES[name] ?? Object.keys(MISTAKES).filter((code) => listed(MISTAKES[code]));
}

async function replay(probe, profile, lenient) {
  const fake = await startFake({ profile, lenient, token: probe.name.startsWith("auth_") ? "test-token" : undefined });
  const body = probe.body_padded_to_bytes ? probe.body.padEnd(probe.body_padded_to_bytes) : probe.body;
  return fake.send(`${probe.method} ${probe.target}`, body, probe.headers);
}

describe.each([
  ["gui", 144],
  ["headless", 146],
])("the probes of the %s server", (profile, count) => {
  const probes = recordedExchanges(new URL(`probes/${profile}.jsonl`, import.meta.url));

  test("are all here", () => expect(probes).toHaveLength(count));

  test.each(probes)("lenient: $name gets the real status and content type", async (probe) => {
    const { status, headers, codes, event } = await replay(probe, profile, true);
    expect([status, headers["content-type"]]).toEqual([probe.status, probe.content_type]);
    expect(codes).toEqual(expectedCodes(probe.name, profile));
    // This reply shows how the real server decoded the query.
    const program = /"Program not found: (.*) Available/.exec(probe.response)?.[1];
    if (probe.name.startsWith("query_") && probe.status === 200) expect(event.query.program).toBe(program);
  });

  test.each(probes)("strict: $name gets its code", async (probe) => {
    const { status, text, codes } = await replay(probe, profile, false);
    const expected = expectedCodes(probe.name, profile);
    expect(codes).toEqual(expected);
    expect(status).toBe(expected.length === 0 ? 200 : (STATUS[expected[0]] ?? 400));
    if (expected.length > 0 && probe.method !== "HEAD") expect(JSON.parse(text).code).toBe(expected[0]);
  });
});
