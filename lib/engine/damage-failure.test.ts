import { expect, test } from "vitest";
import { failureOfDamage } from "./damage-failure";

test.each([
  [["index.ts", "src/index.ts", "myindex.ts"], 0],
  [["src/index.ts", "./index.ts"], 1],
  [["index.ts", "index.ts", "a/index.ts"], 1],
])("among %j, the damage of index.ts is that of action %i", (paths, action_index) => {
  const actions = paths.map((path) => ({ kind: "CREATE_FILE", path, content: "(" }) as const);
  const damage = { kind: "syntax", path: "index.ts", line: 1, message: "It is broken." } as const;
  expect(failureOfDamage(damage, actions, [])).toMatchObject({ action_index });
});
