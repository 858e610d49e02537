export const MIB = 1024 * 1024;

export const LIMITS = {
  caseFileBytes: 4 * MIB,
  contractBytes: 64 * MIB,
  evidenceBytes: 64 * MIB,
  messageBytes: 256 * MIB,
  nesting: 128,
  /** Of one YAML anchor. Each operation of a large plugin may use the same one. */
  aliases: 1000,
} as const;

/** Whether arrays and objects nest deeper than the limit. A cycle counts as too deep. */
export function nestsTooDeep(value: unknown, levelsLeft: number = LIMITS.nesting): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levelsLeft === 0 || Object.values(value).some((child) => nestsTooDeep(child, levelsLeft - 1));
}

/** A listing that leads on after so many pages is taken to have no end. */
export const MAX_PAGES = 1000;

export const DEFAULT_STEP_SECONDS = 10;
