export const STATUSES = ["pass", "warn", "fail", "known", "skip", "untested", "inconclusive"] as const;
export type Status = (typeof STATUSES)[number];

/** Why a skip does no harm to the verdict. */
export const SKIP_KINDS = ["not-offered", "not-possible", "requested", "accepted"] as const;
export type SkipKind = (typeof SKIP_KINDS)[number];

/** What a run can show of one tool. */
export const PROOFS = ["success", "arguments", "failure", "whole", "once"] as const;
export type Proof = (typeof PROOFS)[number];

/** Each follows a number of tools. */
export const PROOF_WORDS: Record<Proof, string> = {
  success: "with success",
  arguments: "with their arguments arriving",
  failure: "with a failure visible",
  whole: "with the result whole",
  once: "with no repeat",
};
