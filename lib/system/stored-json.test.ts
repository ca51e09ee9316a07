import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { readStoredJson, storedFormat, writeStoredJson } from "./stored-json";

const FIRST = storedFormat({ upgrades: [], schema: () => z.object({ name: z.string() }) });
const THIRD = storedFormat({
  upgrades: [({ name, ...rest }) => ({ ...rest, names: [name] }), (old) => ({ ...old, count: old.names.length })],
  schema: () => z.object({ names: z.array(z.string()), count: z.number() }),
});

function fileWith(json: unknown) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "papayu-stored-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  fs.writeFileSync(path.join(folder, "file.json"), JSON.stringify(json));
  return path.join(folder, "file.json");
}

test.each([
  { format: 1, name: "a" },
  { format: 2, names: ["a"] },
  { format: 3, names: ["a"], count: 1 },
])("a file of format $format goes through the upgrades that it lacks, and is left as it is", (json) => {
  const file = fileWith(json);
  expect(readStoredJson(file, THIRD)).toEqual({ ok: true, value: { names: ["a"], count: 1 } });
  expect(JSON.parse(fs.readFileSync(file, "utf8"))).toEqual(json);
});

test("an upgraded file is written with its kind's number, which the older release refuses", () => {
  const file = fileWith({ format: 1, name: "a" });
  writeStoredJson(file, THIRD, readStoredJson(file, THIRD).value);
  expect(JSON.parse(fs.readFileSync(file, "utf8"))).toEqual({ format: 3, names: ["a"], count: 1 });
  expect(readStoredJson(file, FIRST)).toMatchObject({ code: "ERR_NEWER_FORMAT" });
});

test("a field that the schema lacks is kept", () => {
  expect(readStoredJson(fileWith({ format: 1, name: "a", more: 1 }), FIRST).value).toEqual({ name: "a", more: 1 });
});

test.each([
  [[]],
  [{ names: [], count: 0 }],
  [{ format: 0 }],
  [{ format: 1.5 }],
  [{ format: 2 }],
  [{ format: 1, name: 5 }],
])("%j is malformed", (json) =>
  expect(readStoredJson(fileWith(json), THIRD)).toMatchObject({ code: "ERR_UNREADABLE" }),
);
