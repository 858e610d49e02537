import { type Static, Type } from "@sinclair/typebox";
import { READ_ROLES, WRITE_ROLES } from "./answers.ts";
import { CaseSchema } from "./case.ts";
import { closed, FormatVersion, oneOf } from "./schema-parts.ts";
import { StepSchema } from "./step.ts";

const { Optional } = Type;

/** What an attempt measures, with the label that reports give it. */
export const METRICS = {
  wallMs: "Wall time (ms)",
  medianMs: "Median pass (ms)",
  p99Ms: "p99 pass (ms)",
  marginPercent: "Margin of the mean pass (± %)",
  cpuSeconds: "CPU (s)",
  peakRssMiB: "Peak memory (MiB)",
  memoryGrowthMiB: "Memory growth (MiB)",
  backendRequests: "Backend requests",
  backendRestarts: "Backend restarts",
  catalogBytes: "Catalog (bytes)",
  catalogTokens: "Catalog (estimated tokens)",
  argumentBytes: "Arguments (bytes)",
  argumentTokens: "Arguments (estimated tokens)",
  resultBytes: "Results (bytes)",
  resultTokens: "Results (estimated tokens)",
} as const;
export type Metric = keyof typeof METRICS;
export const METRIC_NAMES = Object.keys(METRICS) as Metric[];

const MAX_PASSES = 1_000_000;

/** A limit on the median over the rounds or, written as `1.1x`, on the ratio to the baseline. */
export type Budget = number | `${number}x`;
export type Budgets = Partial<Record<Metric, Budget>>;

const BudgetSchema = Type.Unsafe<Budget>({
  type: ["number", "string"],
  minimum: 0,
  pattern: "^\\d+(\\.\\d+)?x$",
  errorText: "must be a number such as 50, or a ratio to the baseline such as 1.1x",
});

const { call, args, replies, route, within } = StepSchema.properties;
const ScenarioStepSchema = closed(
  {
    ...{ call, args, replies, route, within },
    role: Optional(
      oneOf(["open", ...READ_ROLES, ...WRITE_ROLES], { description: "Call the tool that has this role." }),
    ),
    of: Optional(Type.String({ minLength: 1, description: "With a role: the name of the function to ask about." })),
    rpc: Optional(Type.Literal("tools/list")),
    overlap: Optional(Type.Integer({ minimum: 2, maximum: 1000, description: "Send so many of this call at once." })),
    cancelAfter: Optional(
      Type.Number({ exclusiveMinimum: 0, maximum: 3600, description: "Give up after so many seconds, and go on." }),
    ),
  },
  {
    oneOf: [{ required: ["call"] }, { required: ["role"] }, { required: ["rpc"] }],
    errorText: "must have exactly one of: call, role, rpc",
  },
);

const { needs, env, flags, backends } = CaseSchema.properties;
const ScenarioSchema = closed({
  id: Type.String({ pattern: "^[\\w-]+$", errorText: "must be one word, such as large-result" }),
  title: Optional(Type.String()),
  ...{ needs, env, flags, backends },
  fixture: Optional(
    Type.Literal("slow-decompile", {
      description: "What the role open opens on a real Ghidra. Replies then serve only a fake.",
    }),
  ),
  cold: Optional(Type.Boolean({ description: "Measure from the start of the process, not from the first step." })),
  warmup: Optional(Type.Integer({ minimum: 0, maximum: MAX_PASSES, description: "Passes that are not measured." })),
  repeat: Optional(Type.Integer({ minimum: 1, maximum: MAX_PASSES, description: "Measured passes. Default: 1." })),
  steps: Type.Array(ScenarioStepSchema, { minItems: 1, description: "One pass." }),
  backendProcess: Optional(
    Type.String({ minLength: 1, description: "Text, in any case, in the command line of a backend." }),
  ),
  ignore: Optional(Type.Array(Type.String(), { description: "Fields to leave out when results are compared." })),
  budgets: Optional(
    Type.Unsafe<Budgets>(closed(Object.fromEntries(METRIC_NAMES.map((metric) => [metric, Optional(BudgetSchema)])))),
  ),
});

export const ScenarioFileSchema = closed(
  { format: Optional(FormatVersion), scenarios: Type.Array(ScenarioSchema, { minItems: 1 }) },
  { title: "ghidra-mcp-harness benchmark scenarios" },
);

export type Scenario = Static<typeof ScenarioSchema>;
export type ScenarioStep = Static<typeof ScenarioStepSchema>;
