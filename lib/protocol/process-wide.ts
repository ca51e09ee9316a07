/** The process's one value of this name. Next gives pages, actions and routes each their own copy of a module. */
export function processWide<Value>(name: string, make: () => Value): Value {
  const shared = globalThis as Record<symbol, Value>;
  const key = Symbol.for(`papayu ${name}`);
  shared[key] ??= make();
  return shared[key];
}
