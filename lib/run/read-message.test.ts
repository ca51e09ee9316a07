import { expect, test } from "vitest";
import { isQuestion, readMessage } from "./read-message";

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
  "ok, go ahead",
  "Yes please, do it. Thanks!",
  "looks good to me 👍🏽",
  "let’s do it",
  "да, делай",
  "Ну давай, применяй!",
  "yes, that's right",
  "ok, go ahead with the plan",
  "Cool, implement it 🙂",
  "+1",
  "норм, вноси изменения",
  "Пойдёт",
  "согласен с планом",
])("%j confirms", (message) => {
  expect(readMessage(message)).toEqual({ type: "approve" });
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
  ["thanks", "plan", "thanks"],
  ["no, do it", "plan", "no, do it"],
  ["apply it to b.ts", "plan", "apply it to b.ts"],
  ["да, но короче", "plan", "да, но короче"],
  ["right?", "plan", "right?"],
  ["ok but use 7", "plan", "ok but use 7"],
])("%j is a request in %s mode", (message, mode, goal) => {
  expect(readMessage(message)).toEqual({ type: "request", mode, goal });
});

test("online: starts research, and a bare apply: approves the plan", () => {
  expect(readMessage("Online: zod 4 changes")).toEqual({ type: "research", query: "zod 4 changes" });
  expect(readMessage("apply:")).toEqual({ type: "approve" });
});

test.each([
  ["what does retry() do?", true],
  ["Is the delay in seconds?", true],
  ["explain the backoff", true],
  ["Почему здесь три попытки?", true],
  ["есть ли тесты?", true],
  ["can you rename it?", false],
  ["how about 7?", false],
  ["why does it crash? Fix it", false],
  ["explain the bug and fix it", false],
  ["when the list is empty, return null", false],
  ["make it 7?", false],
  ["Why is it 3? Isn't that slow?", true],
  ["в каком файле считается налог?", true],
  ["Можешь объяснить, что делает retry?", true],
  ["Explain this:\n```\nretry(3)\n```", true],
  ["right?", true],
  ["When I call total() it crashes. Any ideas?", false],
  ["when the cart is empty it gives NaN, any idea?", false],
  ["Why does total() crash?\n\nSteps:\n1. Empty the cart\n\nIs this a bug?", false],
  ["Когда корзина пуста, всё падает. Почему?", false],
  ["explain() crashes on a union", false],
  ["Do not touch the tests, ok?", false],
  ["can this be shorter?", false],
])("%j is a question: %s", (message, expected) => {
  expect(isQuestion(message)).toBe(expected);
});
