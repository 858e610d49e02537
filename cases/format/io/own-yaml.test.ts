import { readdirSync } from "node:fs";
import { Type } from "@sinclair/typebox";
import { expect, test } from "vitest";
import { CaseFileSchema } from "../case.ts";
import { isProbeFile } from "../probe.ts";
import { RolesSchema } from "../role.ts";
import { TargetSchema } from "../target.ts";
import { readOwnYaml } from "./own-yaml.ts";
import { packagePath } from "./package-path.ts";
import { readYamlFile } from "./yaml-file.ts";

const files = readdirSync(packagePath("cases"), { recursive: true, encoding: "utf8" })
  .map((name) => packagePath("cases", name))
  .filter((file) => /(\/suites\/.*|\/target|\/roles)\.yaml$/.test(file) && !isProbeFile(file));

test("each built-in file fits its schema, and reads after the build as it does when parsed", () => {
  expect(files.length).toBeGreaterThan(20);
  for (const file of files) {
    const schema = file.includes("/suites/")
      ? CaseFileSchema
      : file.endsWith("roles.yaml")
        ? RolesSchema
        : TargetSchema;
    expect(readOwnYaml(file, schema).value, file).toStrictEqual(readYamlFile(file, schema).value);
  }
});

test("a place in a built-in file still has its line", () => {
  const file = packagePath("cases", "families", "ghidra-mcp", "target.yaml");
  const path = ["features", "cors"];
  expect(readOwnYaml(file, TargetSchema).locate(path)).toBe(readYamlFile(file, Type.Unknown()).locate(path));
});
