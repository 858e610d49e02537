import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { DecisionsSchema } from "../../cases/format/audit-decisions.ts";
import { BaselineSchema } from "../../cases/format/baseline.ts";
import { CaseFileSchema } from "../../cases/format/case.ts";
import { ConfigSchema } from "../../cases/format/config.ts";
import { ContractProvenanceSchema, ExchangeSchema, RoutesSchema } from "../../cases/format/contract.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { LogLineSchema } from "../../cases/format/log-schema.ts";
import { ManifestSchema } from "../../cases/format/manifest.ts";
import { ProbeFileSchema } from "../../cases/format/probe.ts";
import { ScenarioFileSchema } from "../../cases/format/scenario.ts";
import { SnapshotSchema } from "../../cases/format/snapshot.ts";
import { TargetSchema } from "../../cases/format/target.ts";
import { EvidenceSchema } from "../../reports/evidence/statement.ts";
import { ResultsSchema } from "../../reports/results-schema.ts";

const PUBLISHED = {
  snapshot: SnapshotSchema,
  audit: DecisionsSchema,
  baseline: BaselineSchema,
  case: CaseFileSchema,
  config: ConfigSchema,
  contract: RoutesSchema,
  "contract-provenance": ContractProvenanceSchema,
  "contract-reply": ExchangeSchema,
  evidence: EvidenceSchema,
  log: LogLineSchema,
  probe: ProbeFileSchema,
  results: ResultsSchema,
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
