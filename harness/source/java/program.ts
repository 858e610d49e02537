// The classes of a plugin, and which method or field a name stands for.

import { groupBy } from "../../../cases/format/io/lists.ts";
import { nameOf, part, partsOfType, type Syntax, simpleName, typeOf } from "./syntax.ts";

export interface Class {
  /** Empty for an anonymous one. */
  name: string;
  node: Syntax;
  outer: Class | undefined;
  parents: string[];
  /** The classes from which its file imports static members. */
  imported: string[];
  methods: Method[];
  fields: Field[];
}

export interface Method {
  name: string;
  node: Syntax;
  owner: Class;
  parameters: Syntax[];
}

export interface Field {
  name: string;
  type: string;
  declaration: Syntax;
  value: Syntax | undefined;
  owner: Class;
}

/** A call or a method reference, and the method that holds it. */
export interface Use {
  node: Syntax;
  within: Method | undefined;
}

const CLASSES = ["class_declaration", "interface_declaration", "enum_declaration", "record_declaration"];

export class Program {
  readonly classes: Class[] = [];
  /** The places that the parser could not read. */
  readonly errors: Syntax[] = [];
  readonly #uses = new Map<string, Use[]>();
  readonly #assigned = new Set<string>();
  readonly #named: Map<string, Class[]>;
  readonly #lineages = new Map<Class, Class[]>();

  constructor(files: Syntax[]) {
    for (const file of files) {
      const imports = partsOfType(file, "import_declaration");
      const imported = imports.flatMap(({ text }) => /\bstatic\b.*\b(\w+)\.(?:\w+|\*)\s*;/s.exec(text)?.[1] ?? []);
      this.#index(file, imported, undefined, undefined);
    }
    this.#named = groupBy(this.classes, ({ name }) => name);
  }

  #index(node: Syntax, imported: string[], outer: Class | undefined, holder: Method | undefined): void {
    let [owner, within] = [outer, holder];
    const isAnonymous = node.type === "object_creation_expression" && partsOfType(node, "class_body").length > 0;
    if (isAnonymous || CLASSES.includes(node.type)) {
      const parents = isAnonymous ? [typeOf(node)] : parentsOf(node);
      owner = { name: nameOf(node), node, outer, parents, imported, methods: [], fields: [] };
      this.classes.push(owner);
    } else if (owner && (node.type === "method_declaration" || node.type === "constructor_declaration")) {
      const method = { name: nameOf(node), node, owner, parameters: part(node, "parameters")?.parts ?? [] };
      owner.methods.push(method);
      // A method of an anonymous class sees the variables of the method around it.
      within ??= method;
    } else if (owner && (node.type === "field_declaration" || node.type === "constant_declaration")) {
      for (const each of partsOfType(node, "variable_declarator"))
        owner.fields.push({
          name: nameOf(each),
          type: typeOf(node),
          declaration: node,
          value: part(each, "value"),
          owner,
        });
    } else if (node.type === "method_invocation" || node.type === "method_reference") {
      const name = nameOf(node) || (node.parts.at(-1)?.text ?? "");
      if (!this.#uses.get(name)?.push({ node, within })) this.#uses.set(name, [{ node, within }]);
    } else if (node.type === "assignment_expression") this.#assigned.add(simpleName(part(node, "left")?.text));
    else if (node.type === "ERROR") this.errors.push(node);
    for (const each of node.parts) this.#index(each, imported, owner, within);
  }

  usesOf(name: string): Use[] {
    return this.#uses.get(name) ?? [];
  }

  named(name: string | undefined): Class[] {
    return (name && this.#named.get(name)) || [];
  }

  /** The class and then its ancestors, as far as the source has them. */
  lineage(start: Class): Class[] {
    let found = this.#lineages.get(start);
    if (!found) {
      const all = new Set([start]);
      for (const each of all) for (const parent of each.parents.flatMap((name) => this.named(name))) all.add(parent);
      found = [...all];
      this.#lineages.set(start, found);
    }
    return found;
  }

  /** What a call may run on an object of this class. Overloads are told apart only by their number of parameters. */
  methodsOf(owner: Class, name: string, count: number | undefined, isExact: boolean): Method[] {
    const heirs = isExact ? [] : this.classes.filter((each) => this.lineage(each).includes(owner));
    const found = [...new Set([...this.lineage(owner), ...heirs])]
      .flatMap(({ methods }) => methods)
      .filter((method) => method.name === name && takes(method, count));
    const signature = ({ parameters }: Method): string => parameters.map(typeOf).join();
    return isExact ? [...groupBy(found, signature).values()].map(([nearest]) => nearest) : found;
  }

  fieldOf(owner: Class, name: string): Field | undefined {
    return this.lineage(owner)
      .flatMap(({ fields }) => fields)
      .find((field) => field.name === name);
  }

  /** The classes in which a name without a qualifier is looked up, in order. */
  around(start: Class): Class[] {
    return [start, ...(start.outer ? this.around(start.outer) : start.imported.flatMap((name) => this.named(name)))];
  }

  isConstant({ name, declaration }: Field): boolean {
    return /\bfinal\b/.test(partsOfType(declaration, "modifiers")[0]?.text ?? "") || !this.#assigned.has(name);
  }
}

function parentsOf(node: Syntax): string[] {
  return partsOfType(node, "superclass", "super_interfaces", "extends_interfaces")
    .flatMap(({ parts }) => parts.flatMap((each) => (each.type === "type_list" ? each.parts : each)))
    .map(({ text }) => simpleName(text));
}

export function takes({ parameters }: Method, count: number | undefined): boolean {
  if (count === undefined) return true;
  return parameters.at(-1)?.type === "spread_parameter" ? count >= parameters.length - 1 : count === parameters.length;
}
