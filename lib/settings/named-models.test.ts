import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { scratchFolder, unwrap } from "../workspace/testing/scratch";
import { listNamedModels, saveNamedModel, settingsForModel } from "./named-models";
import { listPrompts, promptNamed, savePrompt } from "./named-prompts";
import { defaultSettings } from "./settings";

const TYPED = {
  name: "big",
  url: "https://one.example/v1",
  api: "anthropic",
  model: "",
  input_price: "",
  output_price: "",
};
const CURRENT = { ...defaultSettings(), llm_api_url: "https://current.example/v1", llm_api_key: "current" };

test("a key is private, is never listed, and stays only as long as its server does", () => {
  const home = scratchFolder();
  const keyOf = (name: string) => unwrap(settingsForModel(CURRENT, name, home)).settings.llm_api_key;
  unwrap(saveNamedModel({ ...TYPED, key: "sk-secret" }, null, home));
  expect(fs.statSync(path.join(home, "models.json")).mode & 0o777).toBe(0o600);
  expect(JSON.stringify(listNamedModels(home))).not.toContain("sk-secret");
  unwrap(saveNamedModel({ ...TYPED, name: "large", url: "https://one.example/v2" }, "big", home));
  expect([keyOf("large"), keyOf("big")]).toEqual(["sk-secret", "current"]);
  unwrap(saveNamedModel({ ...TYPED, url: "https://two.example/v1" }, "large", home));
  expect(keyOf("big")).toBeNull();
});

test("a named model has its own temperature and effort, or none", () => {
  const home = scratchFolder();
  const main = { ...CURRENT, llm_temperature: 1.7, llm_effort: "high" };
  unwrap(saveNamedModel(TYPED, null, home));
  unwrap(saveNamedModel({ ...TYPED, name: "cold", temperature: "0", effort: "low" }, null, home));
  expect(["big", "cold"].map((name) => unwrap(settingsForModel(main, name, home)).settings)).toMatchObject([
    { llm_temperature: null, llm_effort: null },
    { llm_temperature: 0, llm_effort: "low" },
  ]);
});

test.each([
  { name: "sk secret" },
  { url: "https://me:secret@x" },
  { key: "sk secret" },
  { input_price: "2" },
  { cache_read_price: "2" },
  { input_price: "2", output_price: "secret" },
  { temperature: "secret" },
  { name: "BIG" },
])("%j is refused, and not quoted", (wrong) => {
  const home = scratchFolder();
  unwrap(saveNamedModel(TYPED, null, home));
  const saved = saveNamedModel({ ...TYPED, name: "other", ...wrong }, null, home);
  expect(saved).toMatchObject({ code: "ERR_BAD_SETTING", message: expect.not.stringContaining("secret") });
  expect(unwrap(listNamedModels(home))).toHaveLength(1);
});

test("a prompt can't be empty, or take the place of another", () => {
  const home = scratchFolder();
  unwrap(savePrompt({ name: "краткий", text: "a\r\nb\r\n" }, null, home));
  for (const wrong of [{ name: "Default" }, { name: "краткий" }, { text: " " }, { text: "U\0T\0F\0" }]) {
    expect(savePrompt({ name: "new", text: "x", ...wrong }, null, home).ok).toBe(false);
  }
  expect(unwrap(listPrompts(home)).slice(1)).toEqual([{ name: "краткий", text: "a\nb" }]);
  expect(promptNamed("gone", home)).toMatchObject({ message: expect.stringContaining("default, краткий") });
});
