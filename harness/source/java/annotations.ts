// Routes that annotations declare: those of JAX-RS and Spring, and a plugin's own.

import type { Place } from "../../../cases/format/plugin-source.ts";
import { Flow } from "./flow.ts";
import type { Class, Method, Program } from "./program.ts";
import { Reading, type Reads, type Route } from "./reading.ts";
import { annotationsOf, argumentsOf, nameOf, part, placeOf, type Syntax, simpleName } from "./syntax.ts";
import { textsOf } from "./values.ts";

const STANDARD = /^(Path|\w+Mapping)$/;
const VERB = /^(GET|POST|PUT|PATCH|DELETE|HEAD)$|^(Get|Post|Put|Patch|Delete)Mapping$/;
const PLACES_OF: Record<string, Place[]> = {
  QueryParam: ["query"],
  FormParam: ["body"],
  PathParam: [],
  HeaderParam: [],
};
/** By these, code can read a query that its method does not declare. */
const SIDE_DOORS = ["UriInfo", "getUriInfo", "HttpServletRequest", "BeanParam"];

const titleOf = (annotation: Syntax): string => simpleName(nameOf(annotation));

export function annotatedRoutes(program: Program, identifiers: ReadonlySet<string>): Route[] {
  const hasSideDoor = SIDE_DOORS.some((name) => identifiers.has(name));
  const textsIn = (annotation: Syntax, owner: Class, keys: RegExp): string[] =>
    argumentsOf(annotation)
      .flatMap((each) => {
        if (each.type !== "element_value_pair") return each;
        return (keys.test(part(each, "key")?.text ?? "") && part(each, "value")) || [];
      })
      .flatMap((node) => new Flow(program, new Reading()).constant(node, owner))
      .flatMap((atom) => textsOf(atom.kind === "list" ? atom.items : [atom]) ?? []);
  const pathsOn = (node: Syntax, owner: Class): string[] =>
    annotationsOf(node).flatMap((annotation) =>
      textsIn(annotation, owner, /^(value|path)$/).filter(
        (text) => STANDARD.test(titleOf(annotation)) || text.startsWith("/"),
      ),
    );

  const readsOf = ({ parameters, owner }: Method, isJaxRs: boolean): Pick<Route, "reads" | "isDeclared"> => {
    const reads: Reads = { names: { query: [], body: [] }, lostAt: {} };
    let isDeclared = !isJaxRs || hasSideDoor;
    const fields = program.lineage(owner).flatMap((each) => each.fields.map(({ declaration }) => declaration));
    for (const node of [...parameters, ...(isJaxRs ? fields : [])]) {
      const annotations = annotationsOf(node).filter((each) => !isJaxRs || titleOf(each) in PLACES_OF);
      for (const annotation of annotations) {
        const names = textsIn(annotation, owner, /^(value|name|alias(es)?)$/);
        for (const place of PLACES_OF[titleOf(annotation)] ?? (["query", "body"] as const))
          reads.names[place].push(...names);
        if (names.length === 0) isDeclared = true;
      }
      // A library binds the body to it.
      if (isJaxRs && annotations.length === 0 && parameters.includes(node)) reads.lostAt.body = placeOf(node);
    }
    return { reads: () => reads, isDeclared };
  };

  return program.classes.flatMap((owner) => {
    const [base] = pathsOn(owner.node, owner);
    return owner.methods.flatMap((method) => {
      const titles = annotationsOf(method.node).map(titleOf);
      const verb = titles.find((title) => VERB.test(title));
      const own = pathsOn(method.node, owner);
      const isJaxRs = verb !== undefined && !verb.endsWith("Mapping");
      const isOnBase = isJaxRs && base !== undefined && !titles.includes("Path");
      return (isOnBase ? [""] : own).map((path) => ({
        path: `/${base ?? ""}/${path}`.replace(/\/+/g, "/"),
        method: verb?.replace("Mapping", "").toUpperCase(),
        at: placeOf(part(method.node, "name") ?? method.node),
        ...readsOf(method, isJaxRs),
      }));
    });
  });
}
