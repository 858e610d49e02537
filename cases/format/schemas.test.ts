import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { BaselineSchema } from "./baseline.ts";
import { CaseFileSchema } from "./case.ts";
import { ConfigSchema } from "./config.ts";
import { ManifestSchema } from "./manifest.ts";
import { packagePath } from "./package-path.ts";
import { ProbeFileSchema } from "./probe.ts";
import { ScenarioFileSchema } from "./scenario.ts";
import { TargetSchema } from "./target.ts";

const PUBLISHED = {
  baseline: BaselineSchema,
  case: CaseFileSchema,
  config: ConfigSchema,
  probe: ProbeFileSchema,
  run: ManifestSchema,
  scenario: ScenarioFileSchema,
  target: TargetSchema,
};

// `npm run generate` writes these files.
test.each(Object.entries(PUBLISHED))(
  "cases/schemas/%s.json is the schema that the loader uses",
  async (name, schema) => {
    const standard = { $schema: "http://json-schema.org/draft-07/schema#", ...schema };
    const text = JSON.stringify(standard, (key, value) => (key === "errorText" ? undefined : value), 2);
    expect(() => new Ajv({ strictTypes: false }).compile(JSON.parse(text))).not.toThrow();
    await expect(`${text}\n`).toMatchFileSnapshot(packagePath("cases", "schemas", `${name}.json`));
  },
);
