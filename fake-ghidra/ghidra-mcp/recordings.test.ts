import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { embedded, recordedExchanges, startFake, targetOf } from "./plugin.testkit.ts";

const FILES = [
  ["gui", "../../fixtures/contract/replies-gui.jsonl", 215],
  ["headless", "../../fixtures/contract/replies-headless.jsonl", 215],
  ["headless", "probes/replies-readback.jsonl", 51],
  ["headless", "probes/replies-round-trip.jsonl", 66],
  ["headless", "probes/replies-fixture-elf64.jsonl", 22],
  ["headless", "probes/replies-fixture-pe32.jsonl", 44],
  ["headless", "probes/replies-fake-disagrees.jsonl", 11],
];

/** The recorded requests that make a mistake, by file. The plugin read every other one as it was meant. */
const MISTAKES = {
  "../../fixtures/contract/replies-gui.jsonl": [
    "116 /rename_function missing-parameter",
    "118 /no_such_route unknown-route",
    "211 /create_folder ignored-dry-run",
  ],
  "../../fixtures/contract/replies-headless.jsonl": [
    "109 /rename_function missing-parameter",
    "111 /no_such_route unknown-route",
  ],
  "probes/replies-fake-disagrees.jsonl": [
    "2 /get_bulk_xrefs misread-value",
    "5 /get_assembly_context misread-value",
    "7 /apply_data_classification misread-value",
  ],
};

test.each(FILES)("the %s fake judges and answers each request of %s", async (profile, file, count) => {
  const exchanges = recordedExchanges(new URL(file, import.meta.url));
  expect(exchanges).toHaveLength(count);
  const fake = await startFake({ profile, lenient: true });
  const mistakes = [];
  for (const [index, exchange] of exchanges.entries()) {
    const { method, path, body, status, content_type } = exchange;
    const reply = await fake.send(`${method} ${targetOf(exchange)}`, body, { "Content-Type": "application/json" });
    expect([path, reply.status, reply.headers["content-type"]]).toEqual([path, status, content_type]);
    mistakes.push(...reply.codes.map((code) => `${index + 1} ${path} ${code}`));
  }
  expect(mistakes).toEqual(MISTAKES[file] ?? []);
});

test("each parameter that a real plugin did without can be left out, and no other one of its route", async () => {
  const [, ...rows] = recordedTable("probes/omitted-parameters.tsv");
  expect(rows).toHaveLength(27);
  const fake = await startFake({ profile: "headless" });
  for (const [path, name] of rows) {
    const { method, params } = embedded.routes.find((route) => route.path === path);
    const { event } = await fake.send(`${method} ${path}`, method === "POST" ? {} : undefined);
    const missed = event.violations.map(({ parameter }) => parameter);
    expect(missed).not.toContain(name);
    expect(missed).toEqual(params.filter((param) => param.required && !param.omittable).map((param) => param.name));
  }
});

test("an object for /set_variables is taken only if Java's rendering of it can be parsed again", async () => {
  const fake = await startFake();
  const send = (type) => fake.send("POST /set_variables", { function_address: "1", variables: { a: { type } } });
  expect((await send("int")).codes).toEqual([]);
  expect((await send("char *")).codes).toEqual(["misread-value"]);
});

test("the socket's refusals have no charset, unlike the replies of its tools", async () => {
  const fake = await startFake({ profile: "socket", lenient: true, token: "made-up" });
  const typeOf = async (...request) => (await fake.send(...request)).headers["content-type"];
  expect(await typeOf("GET /no_such_route")).toBe("application/json");
  expect(await typeOf("GET /list_functions")).toBe("application/json");
  expect(await typeOf("GET /list_functions", "", { Authorization: "Bearer made-up" })).toMatch(/charset/);
});

function recordedTable(file) {
  const lines = readFileSync(new URL(file, import.meta.url), "utf8")
    .trim()
    .split("\n");
  return lines.map((line) => line.split("\t"));
}
