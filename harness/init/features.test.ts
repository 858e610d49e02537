import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { loadCases } from "../../cases/format/load-cases.ts";
import { builtInTargets, loadTarget } from "../../cases/format/load-target.ts";
import { selectCases } from "../plan/select.ts";
import { suiteNames } from "../plan/suites.ts";
import { loadSubject, selectionOf } from "../run/options.ts";
import { probesFile } from "./features.ts";

const recognised = builtInTargets().filter((name) => loadTarget(name).signature && !loadTarget(name).versions);

test.each(recognised)("%s has a probe for each transport, and for each feature that a suite needs", (family) => {
  const subject = loadSubject({ target: family });
  const { transports = {}, features = {} } = subject.target;
  const cases = selectCases(selectionOf({ suite: suiteNames(subject.target) }), subject);
  const needed = cases.flatMap(({ testCase }) => testCase.needs ?? []).filter((name) => name in features);
  const ids = existsSync(probesFile(family)) ? loadCases(probesFile(family)).map(({ value }) => value.id) : [];
  const probed = ids.map((id) => id.split("/")[1]);

  const wanted = new Set([...Object.keys(transports).filter((name) => name !== "stdio"), ...needed]);
  expect([...wanted].filter((name) => !probed.includes(name))).toEqual([]);
  expect(probed.filter((name) => !(name in transports || name in features))).toEqual([]);
  expect(ids.filter((id) => !/^(has|lacks)\//.test(id))).toEqual([]);
  expect(ids[0] ?? "has/stdio").toBe("has/stdio");
});
