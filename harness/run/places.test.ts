import { setImmediate as turn } from "node:timers/promises";
import { expect, test } from "vitest";
import { Places } from "./places.ts";

test("a place goes to the most urgent, then to the earliest, and is given back only once", async () => {
  const places = new Places(1);
  const admitted: string[] = [];
  let leave = await places.take(0);
  for (const [name, urgency] of Object.entries({ early: 0, late: 0, urgent: 1 })) {
    void places.take(urgency).then((own) => {
      admitted.push(name);
      leave = own;
    });
  }
  for (const expected of [["urgent"], ["urgent", "early"], ["urgent", "early", "late"]]) {
    leave();
    leave();
    await turn();
    expect(admitted).toEqual(expected);
  }
});
