import { statSync } from "node:fs";
import { Type } from "@sinclair/typebox";
import type { Contract, Operation, Recording } from "../../cases/format/contract.ts";
import { operationId } from "../../cases/format/contract.ts";
import { EFFECTS } from "../../cases/format/vocabulary.ts";
import { HTTP_METHODS, type Served } from "./document.ts";
import { exampleOf } from "./read-example.ts";
import { InputReader } from "./read-inputs.ts";
import { readSecurity } from "./security.ts";
import { child, children, isProse, type Part, Source } from "./source.ts";

const { Optional } = Type;
const Flag = Optional(Type.Boolean());
const List = Optional(Type.Array(Type.Unknown()));
const Anything = Optional(Type.Unknown());
const Document = Type.Object({
  paths: Optional(Type.Object({})),
  servers: List,
  security: List,
  "x-learned": Flag,
  "x-query-decoded-twice": Flag,
  "x-ignores-content-type": Flag,
});
const PathItem = Type.Object({ servers: List, parameters: List, additionalOperations: Optional(Type.Object({})) });
const OperationObject = Type.Object({
  ...{ servers: List, parameters: List, security: List, requestBody: Anything, responses: Optional(Type.Object({})) },
  callbacks: Anything,
  "x-effect": Anything,
  "x-effect-unsure": Flag,
});
const Server = Type.Object({ url: Type.String() });

export function isOpenApiFile(source: string): boolean {
  return /\.(ya?ml|json)$/i.test(source) || (statSync(source, { throwIfNoEntry: false })?.isFile() ?? false);
}

/** The contract in an OpenAPI 3 file. Nothing outside the file is read. `tell` hears what the fake does not support. */
export function readOpenApi(file: string, tell: (note: string) => void = () => {}): Contract {
  const source = new Source(file);
  checkVersion(source);
  const document = source.checked(source.root, Document);
  const { "x-learned": isLearned = false, "x-ignores-content-type": takesAnyType } = document.value;
  const inputReader = new InputReader(source, isLearned);

  const routes: Operation[] = [];
  const recordings: Recording[] = [];
  for (const [written, part] of children(child(document, "paths")).filter(([path]) => path.startsWith("/"))) {
    const item = source.read(part, PathItem);
    const operations = operationsOf(source, item);
    if (/\/(:\w|<\w+>)/.test(written)) source.note(part.place, `${written} has no parameter. Write one as {name}`);
    for (const [method, operationPart] of operations) {
      const operation = source.read(operationPart, OperationObject);
      source.noteOtherKeys(operation, OperationObject);
      const path = operationId(written, method, operations.length);
      const base = baseOf(source, [operation, item, document]);
      const { template, accepts, ...inputs } = inputReader.read(base + written, item, operation);
      const lacking = [...template.matchAll(/\{([^}]+)\}/g)].find(
        ([, name]) => !inputs.params.some((param) => param.source === "path" && param.name === name),
      );
      if (lacking) source.refuse(operation.place, `the path's ${lacking[0]} is not among its parameters. Declare it`);
      const security = isLearned ? undefined : readSecurity(source, operation);
      routes.push({
        path,
        method: method.toUpperCase(),
        ...(template !== path && { template }),
        ...effectOf(source, operation, method),
        ...inputs,
        ...(!isLearned && {
          accepts: { ...accepts, ...(security && { security }), ...(takesAnyType && { any_content_type: true }) },
        }),
      });
      recordings.push(...exampleOf(source, operation).map((each) => ({ ...each, path })));
    }
  }
  if (routes.length === 0) source.refuse(["paths"], "the file has no operation. Add one");
  for (const note of source.notes) tell(note);
  return {
    source: file,
    routes,
    recordings,
    ...(isLearned && { learned: true }),
    openApi: { decodesQueryTwice: document.value["x-query-decoded-twice"] === true },
  };
}

function checkVersion(source: Source): void {
  const { openapi, swagger } = source.root.value;
  if (/^3(\.[012](\.|$)|$)/.test(String(openapi))) return;
  if (swagger === undefined) {
    source.refuse(["openapi"], 'this is not OpenAPI 3. Start the file with "openapi: 3.1.0", or convert it');
  }
  source.refuse(["swagger"], "this is Swagger 2.0. Convert it to OpenAPI 3, for example with swagger2openapi");
}

function operationsOf(source: Source, item: Part<object>): [string, Part][] {
  const known: string[] = [...HTTP_METHODS, ...Object.keys(PathItem.properties)];
  // It may be a misspelt method, whose operation would be lost.
  const odd = Object.keys(item.value).find((key) => !known.includes(key) && !isProse(key));
  if (odd) source.refuse([...item.place, odd], `this is not valid OpenAPI: the path has the unknown key "${odd}"`);
  const usual = HTTP_METHODS.map((method): [string, Part] => [method, child(item, method)]);
  return [...usual, ...children(child(item, "additionalOperations"))].filter(([method, { value, place }]) => {
    const isPlain = /^[a-z]+$/i.test(method);
    if (!isPlain) source.note(place, `the method ${method} is not served`);
    return isPlain && value;
  });
}

/** The path of the first server of the first owner that has one. */
function baseOf(source: Source, owners: Part[]): string {
  const first = owners.map((owner) => child(child(owner, "servers"), 0)).find(({ value }) => value);
  const base = first ? basePathOf({ servers: [source.checked(first, Server).value] }) : "";
  return first && base.includes("{")
    ? source.refuse(first.place, `a variable in the server's path ${base} has no default. Give it one`)
    : base;
}

export function basePathOf({ servers: [server] = [] }: Served): string {
  const url = (server?.url ?? "").replace(
    /\{([^}]*)\}/g,
    (written, name) => server?.variables?.[name]?.default ?? written,
  );
  return url.replace(/^([\w{}]+:)?\/\/[^/]*|^[^/]*/, "").replace(/\/$/, "");
}

/** Without a label nothing is known to be a read, since plugins change the program on a GET too. */
function effectOf(
  source: Source,
  { value, place }: Part<typeof OperationObject.static>,
  method: string,
): Pick<Operation, "effect" | "effect_unsure"> {
  const { "x-effect": label, "x-effect-unsure": isUnsure } = value;
  if (label === undefined) return { effect: method === "delete" ? "destructive" : "write", effect_unsure: true };
  const effect =
    EFFECTS.find((each) => each === label) ??
    source.refuse([...place, "x-effect"], `x-effect is unknown. Use one of: ${EFFECTS.join(", ")}`);
  return isUnsure ? { effect: effect === "read" ? "write" : effect, effect_unsure: true } : { effect };
}
