// What counts as a definition in each language. Two with one scope and one key are the same thing, defined twice.
import type { Node } from "web-tree-sitter";
import type { Duplicate } from "./parse-result";

/** `variant` tells apart what may share a name: overloads, accessors, a type and a value. */
type Key = { name: string; variant?: string } | null;

/** By the type of a node: its key, or null where the language lets this one repeat. */
export type Definitions = Record<string, (node: Node) => Key>;

/** Nodes that stand between a definition and its scope. */
const WRAPPERS = new Set([
  "decorated_definition",
  "export_statement",
  "lexical_declaration",
  "import_statement",
  "import_clause",
  "named_imports",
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
  const duplicates: Duplicate[] = [];
  for (const node of root.descendantsOfType(Object.keys(definitions))) {
    const key = node.isNamed ? definitions[node.type]?.(node) : null;
    if (!key || key.name === "_") continue;
    const identity = `${scopeOf(node)?.id} ${key.name} ${key.variant ?? ""}`;
    const line = (node.childForFieldName("name") ?? node).startPosition.row + 1;
    const first_line = firstLines.get(identity);
    if (first_line === undefined) firstLines.set(identity, line);
    else duplicates.push({ name: key.name, line, first_line });
  }
  return duplicates;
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

const DISPATCHING_DECORATOR = /overload|dispatch|\.register\b/;

function pythonDefinition(node: Node): Key {
  const name = field(node, "name");
  const { parent } = node;
  const decorators =
    parent?.type === "decorated_definition"
      ? parent.namedChildren.filter(({ type }) => type === "decorator").map(({ text }) => text)
      : [];
  if (decorators.some((decorator) => DISPATCHING_DECORATOR.test(decorator))) return null;
  const accessor = decorators.find(
    (decorator) => /\.(?:setter|getter|deleter)\b/.test(decorator) || decorator.startsWith(`@${name}.`),
  );
  // Within a function, a name is often defined, used, and defined anew; a decorator there is such a use.
  const scope = scopeOf(node);
  if (scope?.type === "block" && scope.parent?.type !== "class_definition") {
    const rest = scope.text.slice(node.endIndex - scope.startIndex);
    const nextUse = new RegExp(`(def |class )?\\b${name}\\b`).exec(rest);
    const isDefinedAgain = new RegExp(`(?:def|class) ${name}\\b`).test(rest);
    if (isDefinedAgain && (!nextUse?.[1] || decorators.length > 0)) return null;
  }
  return keyOf(name, accessor);
}

export const PYTHON: Definitions = { function_definition: pythonDefinition, class_definition: pythonDefinition };

function scriptMember(node: Node): Key {
  const name = node.childForFieldName("name") ?? node.childForFieldName("property") ?? node.childForFieldName("key");
  if (name?.type === "computed_property_name") return null;
  const words = node.children.map(({ type }) => type).filter((type) => /^(?:static|get|set|static get)$/.test(type));
  return keyOf(name?.text.replace(/^["']|["']$/g, ""), words.join());
}

export const SCRIPT: Definitions = {
  function_declaration: named,
  generator_function_declaration: named,
  class_declaration: named,
  abstract_class_declaration: named,
  type_alias_declaration: namedAs("type"),
  // A pattern such as `[open, setOpen]` counts as one name.
  variable_declarator: (node) =>
    node.parent?.type === "lexical_declaration" && /[^\s,[\]{}]/.test(field(node, "name")) ? named(node) : null,
  namespace_import: (node) => keyOf(node.lastNamedChild?.text, "import"),
  shorthand_property_identifier: (node) => keyOf(node.text),
  export_statement: (node) => (node.childForFieldName("value") ? keyOf("export default") : null),
  import_specifier: (node) => keyOf(field(node, "alias") || field(node, "name"), "import"),
  import_clause: (node) =>
    keyOf(node.firstNamedChild?.type === "identifier" ? node.firstNamedChild.text : "", "import"),
  method_definition: scriptMember,
  field_definition: scriptMember,
  public_field_definition: scriptMember,
  property_signature: scriptMember,
  pair: scriptMember,
};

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
    for (
      let above = node.previousNamedSibling;
      above && /^attribute_item|comment$/.test(above.type);
      above = above.previousNamedSibling
    ) {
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

/** Ruby keeps a method under an alias before it defines the name anew. */
const rubyMethod = (node: Node): Key =>
  /^(?:alias|undef|remove_method)/.test(node.previousNamedSibling?.text ?? "")
    ? null
    : keyOf(field(node, "name"), field(node, "object"));

export const RUBY: Definitions = { method: rubyMethod, singleton_method: rubyMethod };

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

export const BASH: Definitions = { function_definition: named };

export const POWERSHELL: Definitions = {
  function_statement: namedByChild("function_name"),
  class_statement: namedByChild("simple_name"),
};
