// Finds the names that a script defines twice, and those that it uses without declaring them.
import type { Node, Program, RegExpLiteral } from "@babel/types";
import { type Duplicate, define, type NameUse, type ParseResult } from "./parse-result";

interface Scope {
  parent: Scope | null;
  /** Whether `var` stops here. */
  isFunction: boolean;
  names: Set<string>;
  /** The line of each definition that may not repeat, by its kind and name. */
  firstLines?: Map<string, number>;
}

/** Two of one kind and name clash. Null is for what may repeat: `var`, overloads, interfaces, parameters. */
type Kind = string | null;

const FUNCTION = /Function|Method|Signature|^TSConstructorType|^(?:StaticBlock|TSModuleBlock|Program)$/;
const BLOCK =
  /^(?:Block|For|ForIn|ForOf|Switch)Statement$|^Class(?:Declaration|Expression|Body)$|^(?:CatchClause|ObjectExpression)$|^TS(?:TypeAlias|Interface|Enum)Declaration$|^TS(?:Mapped|Conditional)Type$|^TS(?:InterfaceBody|TypeLiteral)$/;
const MEMBER = /^(?:Object(?:Property|Method)|Class(?:Private|Accessor)?(?:Property|Method)|TSPropertySignature)$/;
/** An identifier in one of these fields is no variable, unless it stands in brackets. */
const NOT_A_VARIABLE = new Set([
  "key",
  "property",
  "label",
  "meta",
  "imported",
  "exported",
  "qualifier",
  "id",
  "loc",
  "extra",
]);
const PARAMETERS = new Set(["param", "params", "parameters"]);
/** By the type of a node: the kind of what its `id` or `local` declares in the scope around it. */
const DECLARATIONS: Partial<Record<Node["type"], Kind>> = {
  FunctionDeclaration: "value",
  ClassDeclaration: "value",
  ImportSpecifier: "import",
  ImportDefaultSpecifier: "import",
  ImportNamespaceSpecifier: "import",
  TSImportEqualsDeclaration: "import",
  TSTypeAliasDeclaration: "type",
  TSDeclareFunction: null,
  TSEnumDeclaration: null,
  TSEnumMember: null,
  TSInterfaceDeclaration: null,
  TSModuleDeclaration: null,
};

/** It also lists the regular expressions that it passes, which saves a second walk. */
export function analyseScopes(programs: Program[]): ParseResult & { patterns: RegExpLiteral[] } {
  const patterns: RegExpLiteral[] = [];
  const declared = new Set<string>();
  const duplicates: Duplicate[] = [];
  const uses: (NameUse & { scope: Scope })[] = [];
  const lineOf = (node: Node): number => node.loc?.start.line ?? 1;

  function defineIn(scope: Scope, name: string, kind: string, node: Node): void {
    scope.firstLines ??= new Map();
    duplicates.push(...define(scope.firstLines, name, lineOf(node), kind));
  }

  /** Declares in `home` the names of a pattern such as `{ a, b = c }`, whose other parts are read in `scope`. */
  function declare(node: Node | null | undefined, home: Scope, kind: Kind, scope = home): void {
    if (!node) return;
    if (node.type === "Identifier" || node.type === "TSTypeParameter") {
      home.names.add(node.name);
      declared.add(node.name);
      if (kind) defineIn(home, node.name, kind, node);
    }
    forEachChild(node, (child, field) => {
      const isBinding = /^(?:properties|elements|value|left|argument|parameter)$/.test(field);
      if (isBinding) declare(child, home, kind, scope);
      else visit(child, scope);
    });
  }

  function visit(node: Node, outer: Scope): void {
    const { type } = node;
    if (type === "Identifier" || (type === "JSXIdentifier" && /^[A-Z]/.test(node.name))) {
      uses.push({ name: node.name, line: lineOf(node), scope: outer });
    } else if (type === "JSXMemberExpression" && node.object.type === "JSXIdentifier") {
      // `<motion.div>` names a variable, whatever its first letter.
      uses.push({ name: node.object.name, line: lineOf(node), scope: outer });
      return;
    } else if (type === "VariableDeclaration") {
      let home = outer;
      while (node.kind === "var" && !home.isFunction && home.parent) home = home.parent;
      for (const { id, init } of node.declarations) {
        declare(id, home, node.kind === "var" ? null : "value", outer);
        if (init) visit(init, outer);
      }
      return;
    } else if (type === "TSTypeParameter") {
      declare(node, outer, null);
      return;
    } else if (type === "ExportNamedDeclaration" && node.source) return;
    else if (type === "RegExpLiteral") patterns.push(node);
    else if (type === "ExportDefaultDeclaration" && !node.declaration.type.startsWith("TS")) {
      defineIn(outer, "export default", "export", node);
    }

    if ("key" in node && MEMBER.test(type) && !("computed" in node && node.computed)) {
      const accessor = "kind" in node && /^[gs]et$/.test(node.kind ?? "") ? node.kind : "";
      defineIn(outer, keyName(node.key), `${"static" in node && node.static} ${accessor}`, node.key);
    }
    const isFunction = FUNCTION.test(type) && type !== "TSPropertySignature";
    const scope = isFunction || BLOCK.test(type) ? { parent: outer, isFunction, names: new Set<string>() } : outer;
    const kind = DECLARATIONS[type];
    if ("id" in node && type !== "PrivateName") declare(node.id, kind === undefined ? scope : outer, kind ?? null);
    if ("local" in node && kind) declare(node.local, outer, kind);
    forEachChild(node, (child, field) => {
      const isParameter = PARAMETERS.has(field) && !type.startsWith("TSTypeParameter");
      if (isParameter) declare(child, scope, null);
      // A pattern on the left of `=` defines no object, so its keys may repeat.
      else if (type === "ObjectPattern") forEachChild(child, (part) => visit(part, scope));
      else if (!(type === "TSQualifiedName" && field === "right") && type !== "JSXAttribute") visit(child, scope);
      else if (field === "value") visit(child, scope);
    });
    if (type === "Program") for (const name of scope.names) outer.names.add(name);
  }

  const shared: Scope = { parent: null, isFunction: true, names: new Set() };
  for (const program of programs) visit(program, shared);
  const unresolved = uses.filter(({ name, scope }) => !isDeclaredIn(scope, name));
  return { duplicates, unresolved, declared, patterns };
}

function isDeclaredIn(scope: Scope | null, name: string): boolean {
  return scope !== null && (scope.names.has(name) || isDeclaredIn(scope.parent, name));
}

function keyName(key: Node): string {
  if (key.type === "PrivateName") return `#${key.id.name}`;
  return "name" in key ? `${key.name}` : "value" in key ? `${key.value}` : "";
}

/** Visits the nodes right below one, but for those that only name something. */
function forEachChild(node: Node, visit: (child: Node, field: string) => void): void {
  const fields = node as unknown as Record<string, Node | (Node | null)[] | null>;
  // `for … in` takes several times as long here, since a node inherits a method.
  for (const field of Object.keys(fields)) {
    const value = fields[field];
    if (typeof value !== "object" || value === null) continue;
    if (NOT_A_VARIABLE.has(field) && !(fields.computed && (field === "key" || field === "property"))) continue;
    if (Array.isArray(value)) for (const child of value) child?.type && visit(child, field);
    else if (value.type) visit(value, field);
  }
}
