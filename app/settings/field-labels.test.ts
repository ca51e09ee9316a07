import { expect, test } from "vitest";
import { SETTING_NAMES } from "../../lib/settings/setting-table";
import { FORMS } from "./field-labels";

test("every setting is in one form, but for the prompt, which is chosen from its list", () => {
  expect(["prompt", ...Object.values(FORMS).flatMap(Object.keys)].sort()).toEqual(SETTING_NAMES.toSorted());
});
