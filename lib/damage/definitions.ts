// What counts as a definition in each language. Two with one scope and one key are the same thing, defined twice.
import type { Node } from "web-tree-sitter";
import { type Duplicate, define } from "./parse-result";

/** As `define` takes them. */
type Key = { name: string; variant: string } | null;

/** By the type of a node: its key, or null where the language lets this one repeat. */
export type Definitions = Record<string, (node: Node) => Key>;

/** Nodes that stand between a definition and its scope. */
const WRAPPERS = new Set([
  "type_declaration",
  "const_declaration",
  "var_declaration",
  "var_spec_list",
  "field_declaration",
  "variable_declaration",
  "local_variable_declaration",
  "local_declaration_statement",
  "property_declaration",
]);

export function duplicatesIn(root: Node, definitions: Definitions): Duplicate[] {
  const firstLines = new Map<string, number>();
  const misreadScopes = new Map<number, boolean>();
  const duplicates: Duplicate[] = [];
  for (const node of root.descendantsOfType(Object.keys(definitions))) {
    const key = node.isNamed ? definitions[node.type]?.(node) : null;
    if (!key || key.name === "_") continue;
    const scope = scopeOf(node);
    if (!scope || isMisread(node, scope, misreadScopes)) continue;
    const line = (node.childForFieldName("name") ?? node).startPosition.row + 1;
    duplicates.push(...define(firstLines, key.name, line, `${scope.id} ${key.variant}`));
  }
  return duplicates;
}

/** Beside syntax that the grammar does not know, a definition may have landed in the wrong scope. */
function isMisread(node: Node, scope: Node, known: Map<number, boolean>): boolean {
  if (!scope.hasError) return false;
  if (!known.has(scope.id)) known.set(scope.id, scope.isError || scope.children.some(({ isError }) => isError));
  return (
    known.get(scope.id) === true ||
    node.children.some((child) => child.hasError && child.id !== node.childForFieldName("body")?.id)
  );
}

function scopeOf(node: Node): Node | null {
  let scope = node.parent;
  while (scope && WRAPPERS.has(scope.type)) scope = scope.parent;
  return scope;
}

const field = (node: Node | null | undefined, name: string): string => node?.childForFieldName(name)?.text ?? "";
const hasWord = (node: Node, word: string): boolean =>
  node.children.some((child) => child.endIndex - child.startIndex === word.length && child.text === word);
const keyOf = (name: string | undefined, variant = ""): Key =>
  name ? { name, variant: variant.replace(/\s/g, "") } : null;
const named = (node: Node): Key => keyOf(field(node, "name"));
const namedAs =
  (variant: string) =>
  (node: Node): Key =>
    keyOf(field(node, "name"), variant);
const namedByChild =
  (type: string) =>
  (node: Node): Key =>
    keyOf(node.namedChildren.find((child) => child.type === type)?.text, type);

export const GO: Definitions = {
  function_declaration: (node) => (field(node, "name") === "init" ? null : named(node)),
  method_declaration: (node) => {
    const receiver = field(node.childForFieldName("receiver")?.firstNamedChild, "type");
    return keyOf(field(node, "name"), receiver.replace(/^\*|\[.*/g, ""));
  },
  type_spec: named,
  type_alias: named,
  const_spec: named,
  var_spec: named,
  field_declaration: named,
};

/** An item under `#[cfg]` may have a twin for another build. */
const rustItem =
  (variant: string) =>
  (node: Node): Key => {
    let above = node.previousNamedSibling;
    for (; above && /^attribute_item|comment$/.test(above.type); above = above.previousNamedSibling) {
      if (/^#\[cfg/.test(above.text)) return null;
    }
    return namedAs(variant)(node);
  };

export const RUST: Definitions = {
  function_item: rustItem("value"),
  const_item: rustItem("value"),
  static_item: rustItem("value"),
  struct_item: rustItem("type"),
  enum_item: rustItem("type"),
  trait_item: rustItem("type"),
  type_item: rustItem("type"),
  mod_item: rustItem("type"),
  field_declaration: rustItem("field"),
  enum_variant: rustItem("field"),
};

/** The types of a function's parameters: each one's text, less its name and default. */
function parameterTypes(list: Node | null): string {
  const types = list?.namedChildren.map((parameter) => {
    const name = parameter.childForFieldName("name") ?? parameter.childForFieldName("declarator");
    if (name?.type !== "identifier") return parameter.text;
    return parameter.text.slice(0, name.startIndex - parameter.startIndex) + field(parameter, "dimensions");
  });
  return `(${types?.join()})`;
}

/** A member of Java or C#, which its parameters tell from its overloads. */
function overloadable(node: Node): Key {
  if (hasWord(node, "partial")) return null;
  const marks = node.namedChildren.filter(({ type }) => /^(?:type_parameter|explicit_interface_specifier)/.test(type));
  const isStaticConstructor = node.type === "constructor_declaration" && hasWord(node, "static");
  const parameters = parameterTypes(node.childForFieldName("parameters"));
  return keyOf(field(node, "name"), [...marks.map(({ text }) => text), parameters, isStaticConstructor].join());
}

export const JAVA_AND_C_SHARP: Definitions = {
  method_declaration: overloadable,
  constructor_declaration: overloadable,
  property_declaration: overloadable,
  class_declaration: overloadable,
  struct_declaration: overloadable,
  interface_declaration: overloadable,
  enum_declaration: overloadable,
  record_declaration: overloadable,
  variable_declarator: namedAs("variable"),
};

const cppType = (node: Node): Key => (node.childForFieldName("body") ? namedAs("type")(node) : null);

export const CPP: Definitions = {
  function_definition: (node) => {
    const [declarator] = node.childForFieldName("declarator")?.descendantsOfType("function_declarator") ?? [];
    const name = field(declarator, "declarator");
    // What a macro defines can't be seen from here, unless its arguments say, as in TEST(Suite, Name).
    if (!declarator || (/^[A-Z\d_]+$/.test(name) && !name.startsWith("TEST"))) return null;
    const parameters = declarator.childForFieldName("parameters");
    const qualifiers = declarator.text.slice((parameters?.endIndex ?? 0) - declarator.startIndex);
    return keyOf(name, parameterTypes(parameters) + qualifiers);
  },
  class_specifier: cppType,
  struct_specifier: cppType,
  enum_specifier: cppType,
};

export const PHP: Definitions = {
  function_definition: named,
  method_declaration: named,
  property_element: named,
  const_element: namedByChild("name"),
  class_declaration: namedAs("type"),
  interface_declaration: namedAs("type"),
  trait_declaration: namedAs("type"),
  enum_declaration: namedAs("type"),
};

export const POWERSHELL: Definitions = {
  function_statement: namedByChild("function_name"),
  class_statement: namedByChild("simple_name"),
};
