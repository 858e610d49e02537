// Follows values through Java code without running it. It takes every branch that the request's path does not rule
// out, and whatever it does not understand counts as a loss, so a set of names that it calls complete is complete.

import type { Class, Method, Program } from "./program.ts";
import type { Reading } from "./reading.ts";
import { argumentsOf, nameOf, part, partsOfType, type Syntax, simpleName, typeOf } from "./syntax.ts";
import {
  type Atom,
  type Instance,
  inside,
  isOfRequest,
  type Scope,
  textsOf,
  truthOf,
  UNKNOWN,
  type Value,
} from "./values.ts";

export interface Guide {
  /** Sees each call first, and takes it over by returning a value. */
  onCall?(node: Syntax, receiver: Value, args: Value[]): Value | undefined;
  /** Methods to enter whatever they are given. */
  enters?: ReadonlySet<Method>;
  /** The object behind each variable whose type is an ancestor of this class. */
  assumes?: Class | undefined;
}

const MOST_STEPS = 300_000;
const DEEPEST_CALL = 12;
const DEEPEST_NESTING = 500;
const MOST_TEXTS = 200;
const LOGGER = /^(Msg|log|logger|System\.(out|err))$/i;
const LIST = /^((List|Set|Stream)\.of|Arrays\.(asList|stream))$/;
const LOOPS = ["for_statement", "enhanced_for_statement", "while_statement", "do_statement"];
const LEAVES = /^(break|return|throw|continue|yield)_statement$/;

export class Flow {
  /** The calls that were followed, and the methods that they led to. */
  readonly entered = new Set<Syntax | Method>();
  isExhausted = false;
  readonly #program: Program;
  readonly #reading: Reading;
  readonly #guide: Guide;
  readonly #stack: { code: Syntax; args: Value[] }[] = [];
  #steps = 0;
  #nesting = 0;
  #assignments = 0;

  constructor(program: Program, reading: Reading, guide: Guide = {}) {
    this.#program = program;
    this.#reading = reading;
    this.#guide = guide;
  }

  enter(method: Method, args: Value[], self?: Instance, parent = self?.scope): Value {
    this.entered.add(method);
    const isConstructor = method.node.type === "constructor_declaration";
    const scope: Scope = { variables: new Map(), parent, owner: method.owner, self, isConstructor, returned: [] };
    return this.#run(method.node, method.parameters, args, scope);
  }

  /** Calls a method of each thing that the receiver may be. */
  invoke(receiver: Value, name: string, args: Value[], node: Syntax): Value {
    return (receiver.length > 0 ? receiver : UNKNOWN).flatMap(
      (atom) => this.#invokeOn(atom, name, args, node) ?? this.#inLibrary([atom], args, node),
    );
  }

  constant(node: Syntax, owner: Class): Value {
    return this.#value(node, { variables: new Map(), owner, self: undefined, returned: [] });
  }

  #run(code: Syntax, parameters: Syntax[], args: Value[], scope: Scope): Value {
    const body = part(code, "body");
    const frames = this.#stack.filter((frame) => frame.code === code);
    // The call that is under way already reads all that this one would.
    if (frames.some((frame) => args.every((value, index) => isWithin(value, frame.args[index])))) return UNKNOWN;
    if (!body || frames.length > 1 || this.#stack.length > DEEPEST_CALL)
      return this.#reading.lose([...args.flat(), ...(scope.self ? [scope.self] : [])], code);
    for (const [index, parameter] of parameters.entries()) {
      if (parameter.type === "spread_parameter") {
        const items = args.slice(index).flat().flatMap(itemsOf);
        scope.variables.set(nameOf(parameter.parts.at(-1)), [{ kind: "list", items }]);
      } else scope.variables.set(nameOf(parameter) || parameter.text, typed(args[index] ?? UNKNOWN, parameter));
    }
    this.#stack.push({ code, args });
    const last = this.#value(body, scope);
    this.#stack.pop();
    return typed([...new Set([...scope.returned, ...last])], code);
  }

  #value(node: Syntax | undefined, scope: Scope): Value {
    if (!node) return [];
    const isTooMuch = ++this.#steps > MOST_STEPS || this.#nesting > DEEPEST_NESTING;
    this.isExhausted ||= isTooMuch;
    if (isTooMuch || node.type === "ERROR") return this.#reading.lose([{ kind: "request" }], node);
    this.#nesting++;
    const value = this.#evaluate(node, scope);
    this.#nesting--;
    return value;
  }

  #evaluate(node: Syntax, scope: Scope): Value {
    const of = (role: string): Value => this.#value(part(node, role), scope);
    const all = (within = scope): Value => node.parts.flatMap((each) => this.#value(each, within));
    if (LOOPS.includes(node.type)) return this.#loop(node, scope);
    switch (node.type) {
      case "string_literal":
        return /\\|^"""/.test(node.text) ? UNKNOWN : [{ kind: "text", text: node.text.slice(1, -1) }];
      case "null_literal":
        return [];
      case "identifier":
        return this.#named(node.text, scope);
      case "this":
        return [scope.self ?? { kind: "unknown", type: scope.owner.name }];
      case "super":
        return this.#reading.lose(scope.self ? [scope.self] : [], node);
      case "field_access":
        return this.#member(of("object"), part(node, "field")?.text ?? "", node);
      case "parenthesized_expression":
        return all();
      case "cast_expression":
        return typed(of("value"), node);
      case "array_access":
        of("index");
        return of("array").flatMap(itemsOf);
      case "array_initializer":
      case "element_value_array_initializer":
        return [{ kind: "list", items: all() }];
      case "array_creation_expression":
        return part(node, "value") ? of("value") : UNKNOWN;
      case "binary_expression":
        return combined(of("left"), part(node, "operator")?.text, of("right"));
      case "unary_expression": {
        const truth = truthOf(of("operand"));
        return truth === undefined ? UNKNOWN : [{ kind: "truth", holds: !truth }];
      }
      case "instanceof_expression": {
        const value = of("left");
        if (part(node, "name")) scope.variables.set(nameOf(node), value);
        return part(node, "pattern") ? this.#reading.lose(value, node) : UNKNOWN;
      }
      case "if_statement":
      case "ternary_expression": {
        const truth = truthOf(of("condition"));
        return [...(truth === false ? [] : of("consequence")), ...(truth === true ? [] : of("alternative"))];
      }
      case "switch_expression":
        return this.#switch(node, scope);
      case "local_variable_declaration":
        for (const each of partsOfType(node, "variable_declarator"))
          scope.variables.set(nameOf(each), typed(this.#value(part(each, "value"), scope), node));
        return [];
      case "resource":
      case "catch_formal_parameter":
        if (part(node, "name"))
          scope.variables.set(nameOf(node), typed(part(node, "value") ? of("value") : UNKNOWN, node));
        return [];
      case "assignment_expression":
        return this.#assign(node, scope);
      case "return_statement":
        scope.returned.push(...all());
        return [];
      case "yield_statement":
        scope.yielded?.push(...all());
        return [];
      case "expression_statement":
        all();
        return [];
      case "block":
      case "constructor_body":
        all(inside(scope));
        return [];
      case "lambda_expression": {
        const lambda: Atom = { kind: "lambda", node, scope };
        // Whoever gets it may run it, with the variables that it has captured.
        this.#reading.lose(this.invoke([lambda], "", [], node), node);
        return [lambda];
      }
      case "method_reference":
        return this.#reference(node, scope);
      case "object_creation_expression":
        return this.#create(node, scope);
      case "method_invocation":
        return this.#call(node, scope);
      case "method_declaration": {
        const parameters = part(node, "parameters")?.parts ?? [];
        return this.#reading.lose(this.#run(node, parameters, [], inside(scope, { returned: [] })), node);
      }
      default:
        this.#reading.lose(all(), node);
        return node.type.endsWith("statement") ? [] : UNKNOWN;
    }
  }

  #loop(node: Syntax, outer: Scope): Value {
    const scope = inside(outer);
    const isEach = node.type === "enhanced_for_statement";
    const over = isEach ? this.#value(part(node, "value"), outer) : [];
    const items = over.flatMap((atom) => (atom.kind === "fields" ? this.#reading.lose([atom], node) : itemsOf(atom)));
    if (isEach) scope.variables.set(nameOf(node), typed(items, node));
    const parts = node.parts.filter(({ role }) => !isEach || role === "body");
    const before = this.#assignments;
    for (const each of parts) this.#value(each, scope);
    // The next round sees what this one has assigned.
    if (this.#assignments > before) for (const each of parts) this.#value(each, scope);
    return [];
  }

  #switch(node: Syntax, outer: Scope): Value {
    const yielded: Value = [];
    const scope = inside(outer, { yielded });
    const subject = this.#value(part(node, "condition"), outer);
    this.#reading.lose(subject, node);
    const arms = (part(node, "body")?.parts ?? []).map((arm) => {
      const labels = partsOfType(arm, "switch_label");
      const values = labels.flatMap(({ parts }) => parts).flatMap((each) => this.#value(each, scope));
      return { arm, texts: values.length > 0 ? textsOf(values) : [], isDefault: labels.some(({ parts }) => !parts[0]) };
    });
    const path = arms.every(({ texts }) => texts) ? pathIn(subject) : undefined;
    const first = arms.find(({ texts }) => texts?.includes(path ?? "")) ?? arms.find(({ isDefault }) => isDefault);
    for (const { arm } of path === undefined ? arms : first ? arms.slice(arms.indexOf(first)) : []) {
      const isRule = arm.type === "switch_rule";
      for (const each of arm.parts.filter(({ type }) => type !== "switch_label")) {
        if (isRule && each.type === "expression_statement") yielded.push(...this.#value(each.parts[0], scope));
        else this.#value(each, scope);
      }
      const last = arm.parts.at(-1);
      const end = last?.type === "block" ? last.parts.at(-1) : last;
      if (path !== undefined && (isRule || LEAVES.test(end?.type ?? ""))) break;
    }
    return yielded;
  }

  #assign(node: Syntax, scope: Scope): Value {
    const [left, right] = [part(node, "left"), this.#value(part(node, "right"), scope)];
    const name = left?.type === "identifier" ? left.text : "";
    const { variables } = holderOf(name, scope) ?? {};
    const field = name || (/^this\.(\w+)$/.exec(left?.text ?? "")?.[1] ?? "");
    const holds = scope.isConstructor && this.#program.fieldOf(scope.owner, field) && scope.self?.holds;
    if (
      !variables &&
      holds &&
      right.some(isOfRequest) &&
      !isStatic(this.#program.fieldOf(scope.owner, field)?.declaration)
    ) {
      holds.set(field, [...(holds.get(field) ?? []), ...right]);
      return right;
    }
    if (!variables) {
      const lists = this.#value(part(left, "array"), scope).filter((atom) => atom.kind === "list");
      for (const { items } of lists) items.push(...UNKNOWN);
      this.#reading.lose(right, node);
      return right;
    }
    const before = variables.get(name) ?? [];
    const value = part(node, "operator")?.text === "=" ? right : [...UNKNOWN, ...combined(UNKNOWN, "+", right)];
    const after = [...new Set([...before, ...value])];
    if (after.length > before.length && after.some(({ kind }) => kind !== "unknown")) this.#assignments++;
    variables.set(name, after);
    return value;
  }

  #named(name: string, scope: Scope): Value {
    const local = holderOf(name, scope)?.variables.get(name);
    const known = local ?? scope.self?.holds?.get(name);
    if (known) return known;
    const owner = this.#program.around(scope.owner).find((each) => this.#program.fieldOf(each, name));
    if (owner) return this.#field(owner, name);
    return this.#classes(name);
  }

  #classes(name: string): Value {
    const classes = this.#program.named(name);
    return classes.length > 0 ? classes.map((of) => ({ kind: "class", of })) : UNKNOWN;
  }

  #member(receiver: Value, name: string, node: Syntax): Value {
    return receiver.flatMap((atom) => {
      const held = atom.kind === "object" && atom.holds?.get(name);
      if (held) return held;
      const owners = this.#classesOf(atom).filter((owner) => this.#program.fieldOf(owner, name));
      if (owners.length > 0) return owners.flatMap((owner) => this.#field(owner, name));
      if (name !== "length") this.#reading.lose([atom], node);
      return this.#classes(name);
    });
  }

  #field(owner: Class, name: string): Value {
    const field = this.#program.fieldOf(owner, name);
    const unknown: Atom = { kind: "unknown", type: field?.type };
    if (!field?.value || !this.#program.isConstant(field) || this.#stack.some(({ code }) => code === field.value))
      return [unknown];
    this.#stack.push({ code: field.value, args: [] });
    const value = this.constant(field.value, field.owner);
    this.#stack.pop();
    // Other code can reach a map in a field.
    return value.length > 0
      ? value.map((atom) => (["fields", "unknown"].includes(atom.kind) ? unknown : atom))
      : [unknown];
  }

  #classesOf(atom: Atom): Class[] {
    if (atom.kind === "class" || atom.kind === "object") return [atom.of];
    return atom.kind === "unknown" ? this.#program.named(atom.type) : [];
  }

  #reference(node: Syntax, scope: Scope): Value {
    const name = node.parts.at(-1)?.text ?? "";
    const receiver = this.#value(node.parts[0], scope);
    this.#reading.lose(receiver, node);
    return receiver.flatMap((atom): Value => {
      const methods = this.#methodsOn(atom, name, undefined);
      const self = atom.kind === "object" ? atom : undefined;
      // In `Class::method`, the first argument may be the receiver.
      const isUnbound = atom.kind === "class" && !methods.every((method) => isStatic(method.node));
      return methods.length > 0 && !isUnbound ? [{ kind: "methods", methods, self }] : UNKNOWN;
    });
  }

  #create(node: Syntax, scope: Scope): Value {
    const args = argumentsOf(node).map((each) => this.#value(each, scope));
    const [body] = partsOfType(node, "class_body");
    const known = body ? undefined : this.#reading.apply(node, args);
    if (known) return known;
    if (typeOf(node) === "ServletHolder") return args.at(-1) ?? UNKNOWN;
    const classes = body
      ? this.#program.classes.filter((each) => each.node === node)
      : this.#program.named(typeOf(node));
    const objects = classes.map(
      (of): Instance => ({ kind: "object", of, ...(body ? { scope } : { holds: new Map() }) }),
    );
    // An inner class sees the fields of the object that makes it.
    if (scope.self && classes.some((of) => of.outer && of.node.type !== "record_declaration" && !isStatic(of.node)))
      this.#reading.lose([scope.self], node);
    if (body) this.#value(body, inside(scope, { owner: classes[0] ?? scope.owner, self: objects[0] }));
    if (body || objects.length === 0) this.#reading.lose(args.flat(), node);
    else if (args.flat().some(isOfRequest)) for (const each of objects) this.#construct(each, args, node);
    return objects.length > 0 ? objects : [{ kind: "unknown", type: typeOf(node) }];
  }

  #construct(object: Instance, args: Value[], node: Syntax): void {
    const constructors = this.#program.methodsOf(object.of, object.of.name, args.length, true);
    if (constructors.length === 0) this.#reading.lose(args.flat(), node);
    for (const each of constructors) this.enter(each, args, object);
  }

  #call(node: Syntax, scope: Scope): Value {
    const [object, name] = [part(node, "object"), nameOf(node)];
    const receiver = this.#value(object, scope);
    const args = argumentsOf(node).map((each) => this.#value(each, scope));
    if (LOGGER.test(object?.text ?? "")) return UNKNOWN;
    const known = this.#guide.onCall?.(node, receiver, args);
    if (known) return known;
    if (LIST.test(`${simpleName(object?.text)}.${name}`))
      return [{ kind: "list", items: args.flat().flatMap(itemsOf) }];
    if (object) return this.invoke(receiver, name, args, node);

    for (const owner of this.#program.around(scope.owner)) {
      const self = owner === scope.owner ? scope.self : undefined;
      const methods = this.#program.methodsOf(self?.of ?? owner, name, args.length, self !== undefined);
      if (methods.length > 0) return this.#follow(methods, args, node, self, owner.name ? undefined : scope);
    }
    return this.#inLibrary([], args, node);
  }

  #invokeOn(atom: Atom, name: string, args: Value[], node: Syntax): Value | undefined {
    if (atom.kind === "lambda") {
      const written = part(atom.node, "parameters");
      const parameters = written?.type === "identifier" ? [written] : (written?.parts ?? []);
      return this.#run(atom.node, parameters, args, inside(atom.scope, { returned: [] }));
    }
    if (atom.kind === "methods") {
      const methods = atom.methods.filter(({ parameters }) => parameters.length === args.length);
      return methods.length > 0 ? this.#follow(methods, args, node, atom.self) : undefined;
    }
    if (atom.kind === "text" && name === "equals") {
      const [other = []] = args;
      const [text, ...more] = textsOf(other) ?? [];
      const isOfPath = text !== undefined && more.length === 0 && (atom.isPath || pathIn(other) !== undefined);
      return isOfPath ? [{ kind: "truth", holds: atom.text === text }] : undefined;
    }
    if (atom.kind !== "object" && isOfRequest(atom)) return this.#reading.call(atom, name, args, node);
    const { assumes } = this.#guide;
    const isAssumed = assumes && this.#classesOf(atom).some((each) => this.#program.lineage(assumes).includes(each));
    const actual: Atom = isAssumed && atom.kind === "unknown" ? { kind: "object", of: assumes } : atom;
    const methods = this.#methodsOn(actual, name, args.length);
    if (methods.length === 0) return undefined;
    return this.#follow(methods, args, node, actual.kind === "object" ? actual : undefined);
  }

  #methodsOn(atom: Atom, name: string, count: number | undefined): Method[] {
    return this.#classesOf(atom).flatMap((owner) =>
      this.#program.methodsOf(owner, name, count, atom.kind !== "unknown"),
    );
  }

  /** A method that is given nothing of the request cannot read it. An abstract one loses what it is given. */
  #follow(methods: Method[], args: Value[], node: Syntax, self?: Instance, parent?: Scope): Value {
    const given = [...args.flat(), ...(self ? [self] : [])];
    const isGiven = given.some((atom) => isOfRequest(atom) || atom.kind === "lambda" || atom.kind === "methods");
    return methods.flatMap((method): Value => {
      const type = typeOf(method.node);
      // A method of an anonymous class may have captured it.
      if (!isGiven && method.owner.name && !type.endsWith("Handler") && !this.#guide.enters?.has(method))
        return [{ kind: "unknown", type }];
      this.entered.add(node);
      return this.enter(method, args, self, parent);
    });
  }

  #inLibrary(receiver: Value, args: Value[], node: Syntax): Value {
    const known = receiver.some(isOfRequest) ? undefined : this.#reading.apply(node, args);
    if (known) return known;
    this.#reading.lose([...receiver, ...args.flat()], node);
    // A stream hands the pieces of a query to its lambdas, and one of them may decode it again.
    const pieces = receiver.flatMap(itemsOf).filter((atom) => atom.kind === "raw" && atom.place === "query");
    if (pieces.length === 0) return UNKNOWN;
    for (const each of lambdasIn(node)) this.#reading.lose(this.#piecesInto(each, pieces), node);
    return pieces;
  }

  #piecesInto(lambda: Syntax, pieces: Value): Value {
    const [owner] = this.#program.classes.filter(({ node }) => node.file === lambda.file);
    if (!owner) return [];
    const scope: Scope = { variables: new Map(), owner, self: undefined, returned: [] };
    return this.invoke([{ kind: "lambda", node: lambda, scope }], "", [pieces], lambda);
  }
}

function lambdasIn(call: Syntax): Syntax[] {
  return argumentsOf(call).flatMap((each) => (each.type === "lambda_expression" ? each : lambdasIn(each)));
}

function isWithin(value: Value, other: Value = []): boolean {
  const same = (a: Atom, b: Atom): boolean =>
    a === b ||
    (a.kind === "unknown" && b.kind === "unknown") ||
    (a.kind === "text" && b.kind === "text" && a.text === b.text);
  return value.every((atom) => other.some((each) => same(atom, each)));
}

function holderOf(name: string, scope: Scope | undefined): Scope | undefined {
  return !scope || scope.variables.has(name) ? scope : holderOf(name, scope.parent);
}

function isStatic(node: Syntax | undefined): boolean {
  return /\bstatic\b/.test(partsOfType(node, "modifiers")[0]?.text ?? "");
}

/** What is unknown still has the type with which it was declared. */
function typed(value: Value, declaration: Syntax): Value {
  const type = typeOf(declaration);
  return !type || type === "var" ? value : value.map((atom) => (atom.kind === "unknown" ? { ...atom, type } : atom));
}

function itemsOf(atom: Atom): Value {
  return atom.kind === "list" ? atom.items : atom.kind === "unknown" ? UNKNOWN : [atom];
}

function pathIn([first, ...others]: Value): string | undefined {
  return first?.kind === "text" && first.isPath && others.length === 0 ? first.text : undefined;
}

function combined(left: Value, operator: string | undefined, right: Value): Value {
  if (operator === "&&" || operator === "||") {
    const [decisive, truths] = [operator === "||", [truthOf(left), truthOf(right)]];
    if (truths.includes(decisive)) return [{ kind: "truth", holds: decisive }];
    return truths.includes(undefined) ? UNKNOWN : [{ kind: "truth", holds: !decisive }];
  }
  if (operator !== "+") return UNKNOWN;
  const [starts, ends] = [textsOf(left), textsOf(right)];
  if (starts && ends && starts.length * ends.length <= MOST_TEXTS)
    return starts.flatMap((start) => ends.map((end): Atom => ({ kind: "text", text: start + end })));
  return [...UNKNOWN, ...[...left, ...right].filter(isOfRequest).map((of): Atom => ({ kind: "printed", of }))];
}
