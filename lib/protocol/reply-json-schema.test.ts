import { toStrictJsonSchema } from "openai/lib/transform";
import { expect, test } from "vitest";
import { replyJsonSchema } from "./reply-json-schema";

test.each([1, 2, 3])("the v%i schema is strict, and has nothing that servers refuse", (protocol) => {
  const schema = replyJsonSchema(protocol);
  const text = JSON.stringify(schema);
  expect(toStrictJsonSchema(structuredClone(schema))).toEqual(schema);
  expect(text).not.toMatch(/"(oneOf|allOf|not|if|default|pattern|(min|max)\w*)":/);
  expect(text.match(/"anyOf"/g).length).toBeLessThanOrEqual(16);
  expect([text.includes("PATCH_FILE"), text.includes("EDIT_FILE")]).toEqual([protocol >= 2, protocol >= 3]);
});
