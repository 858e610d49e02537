/** The guards' and the docs' tests take too long for CI, so they run in a short form unless vitest has `--mode full`. */
export const IN_FULL = import.meta.env.MODE === "full";
