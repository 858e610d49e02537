// `ghidra-mcp-harness/vitest`. Importing it adds the matchers to `expect`.

import { expect } from "vitest";
import { type ExpectedRequest, toFollowContract, toHaveRequest } from "./matchers.ts";

export { describeSuites, type SuiteOptions } from "./describe-suites.ts";
export type { ExpectedRequest };

// Vitest 4 and 5 give their own `Matchers` different type parameters, and both build on this.
declare global {
  namespace Chai {
    interface Assertion {
      /**
       * Exactly one request in this call log, or `times` of them, went to the route with these values.
       * With `.not`, none did, and another call did arrive. A refused request to the route fails both.
       */
      toHaveRequest(route: string, expected?: ExpectedRequest): void;
      /** The fake found nothing wrong with any request in this call log. A log with no request fails, also with `.not`. */
      toFollowContract(): void;
    }
  }
}

expect.extend({ toHaveRequest, toFollowContract });
