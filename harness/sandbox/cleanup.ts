const pending = new Set<() => void>();

process.on("exit", () => {
  for (const cleanUp of [...pending].reverse()) cleanUp();
});

/** Returns a function that runs `cleanUp` once. If nobody calls it, it runs when this process exits. */
export function cleanUpOnExit(cleanUp: () => void): () => void {
  const once = (): void => {
    if (pending.delete(once)) cleanUp();
  };
  pending.add(once);
  return once;
}
