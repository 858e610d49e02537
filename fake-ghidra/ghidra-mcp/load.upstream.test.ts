import { expect, test } from "vitest";
import { servedRoutes } from "../../cases/format/contract.ts";
import { loadContract } from "./load.ts";
import { startFake } from "./plugin.testkit.ts";

const folder = process.env.GHIDRA_MCP_CHECKOUT;
if (!folder) throw new Error("Set GHIDRA_MCP_CHECKOUT to a checkout of bethington/ghidra-mcp at 0e5f0a41.");
const contract = loadContract(folder);

test("the catalog has 252 routes, of which the GUI plugin serves 238", () => {
  expect(contract.routes).toHaveLength(252);
  expect(servedRoutes(contract.routes, "gui")).toHaveLength(238);
  expect(contract.routes.filter(({ effect }) => effect === "read")).toHaveLength(137);
  expect(contract.routes.flatMap(({ params }) => params).filter(({ aliases }) => aliases)).toHaveLength(6);
});

test("every snapshot becomes a whole reply", () => {
  expect(contract.recordings).toHaveLength(118);
  expect(contract.recordings.filter(({ error }) => error)).toHaveLength(21);
  for (const { path, response } of contract.recordings) {
    expect(response).not.toMatch(/<(BUILDSTAMP|MEM|PATH)>/);
    if (path !== "/check_connection") expect(() => JSON.parse(response)).not.toThrow();
  }
});

test("a captured error answers only the request of its case", async () => {
  const fake = await startFake({ contract });
  const add = (name) => fake.send("POST /add_function_tag?program=Benchmark.dll", { function: name });
  expect(JSON.parse((await add("calc_crc16")).text)).toHaveProperty("error");
  expect((await add("other")).logged.source).toBe("synthetic");
});
