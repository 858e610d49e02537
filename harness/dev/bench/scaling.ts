import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeFixture } from "../../store/fixture-folder.ts";
import { callsIn } from "./routing.ts";
import { atMost, harness, interleaved, type Row, type Workbench } from "./workbench.ts";

const ROUNDS = 3;
const LIMIT = 12;
const ROUTES = 250;
const CALLS = 1000;

/** Ten times the routes, through the whole routing suite. */
export async function measureRoutes({ command, folder }: Workbench): Promise<Row[]> {
  const suiteOn = async (routes: number) => {
    const contract = join(folder, `contract-${routes}`);
    const out = `${contract}-run`;
    await writeFixture("contract", contract, routes);
    const options = ["--suite", "routing", "--contract", contract, "--server", "gui", "--out", out];
    return { out, run: () => harness("run", ...options, "--", ...command).done };
  };
  const [small, large] = [await suiteOn(ROUTES), await suiteOn(10 * ROUTES)];
  const seconds = await interleaved(ROUNDS, { small: small.run, large: large.run });
  if ((await callsIn(large.out)).requests < 10 * ROUTES) throw new Error("The suite did not reach every route.");
  return [tenfold("ten times the routes", seconds, `${ROUTES} and ${10 * ROUTES} routes`)];
}

/** Ten times the lines in one log, through the judge. */
export async function measureLogLines({ command, folder }: Workbench): Promise<Row[]> {
  const savedRun = async (calls: number) => {
    const out = join(folder, `calls-${calls}`);
    const expect = { requests: [{ route: "/get_function_by_address" }] };
    const step = { call: "/get_function_by_address", args: { address: "0x40114a" }, expect };
    const cases = Array.from({ length: calls / 10 }, (_, index) => ({
      id: `long/${index}`,
      steps: Array(10).fill(step),
    }));
    writeFileSync(`${out}.yaml`, JSON.stringify({ defaults: { shared: true }, cases }));
    await harness("run", "--cases", `${out}.yaml`, "--jobs", "1", "--out", out, "--", ...command).done;
    const { requests, lines } = await callsIn(out);
    if (requests < calls) throw new Error(`The run made ${requests} of ${calls} calls.`);
    return { lines, judge: () => harness("judge", out).done };
  };
  const [small, large] = [await savedRun(CALLS), await savedRun(10 * CALLS)];
  const seconds = await interleaved(ROUNDS, { small: small.judge, large: large.judge });
  return [tenfold("ten times the log lines", seconds, `${small.lines} and ${large.lines} lines`)];
}

function tenfold(name: string, { small, large }: Record<"small" | "large", number>, sizes: string): Row {
  return atMost(name, large / small, LIMIT, "×", `${small.toFixed(2)} s and ${large.toFixed(2)} s for ${sizes}`);
}
