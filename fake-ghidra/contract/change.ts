export interface Change {
  /**
   * Breaking: a client that works with the first contract may not work with the second.
   * Unsure: another program or other arguments would explain it as well.
   */
  level: "breaking" | "additive" | "unsure";
  kind: string;
  route: string;
  message: string;
}

export type Difference = Omit<Change, "route">;
