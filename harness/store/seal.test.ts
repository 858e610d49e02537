import { expect, test } from "vitest";
import { RunFolder } from "./run-folder.ts";
import { refuseBrokenSeal } from "./seal.ts";

const unsealed = (more) =>
  refuseBrokenSeal({ rerun: { options: ["--policy", "read-only"] }, sessions: [], ...more }, new RunFolder("audit"));

test("an audit opens without a seal only if the first release stored it", async () => {
  await expect(unsealed({})).resolves.toBeUndefined();
  await expect(unsealed({ audits: [] })).rejects.toThrow("is not as its run left it");
});
