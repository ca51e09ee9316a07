import { expect, test } from "vitest";
import { readMessage } from "./read-message";

test.each([
  "ok",
  "OK!",
  "ок",
  "Apply.",
  "yes",
  "go",
  "Да",
  "применяй",
  "применить…",
  "делай",
  "Вперёд!",
  "вперед",
  " ok \n",
])("%j approves a plan that is waiting, and only then", (message) => {
  expect(readMessage(message, true)).toEqual({ type: "approve" });
  expect(readMessage(message, false)).toMatchObject({ type: "request", mode: "plan" });
});

test.each([
  ["plan: create a file", "plan", "create a file"],
  ["APPLY:fix it", "apply", "fix it"],
  ["plan: ok", "plan", "ok"],
  ["Create a README", "apply", "Create a README"],
  ["создай файл", "apply", "создай файл"],
  ["Сгенерируй, пожалуйста, тест", "apply", "Сгенерируй, пожалуйста, тест"],
  ["created_at is wrong", "plan", "created_at is wrong"],
  ["исправь опечатку", "plan", "исправь опечатку"],
  ["ok but use 7", "plan", "ok but use 7"],
])("%j is a request in %s mode", (message, mode, goal) => {
  expect(readMessage(message, true)).toEqual({ type: "request", mode, goal });
});

test("online: starts research, and a bare apply: approves the plan", () => {
  expect(readMessage("Online: zod 4 changes", false)).toEqual({ type: "research", query: "zod 4 changes" });
  expect(readMessage("apply:", true)).toEqual({ type: "approve" });
});
