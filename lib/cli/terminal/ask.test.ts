import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { ask } from "./ask";

test("what was typed before the question is not its answer", async () => {
  const [input, output] = [new PassThrough(), new PassThrough()];
  input.write("yes\n");
  output.once("data", () => setImmediate(() => input.write(" нет \n")));
  expect(await ask("Apply? ", input, output)).toBe("нет");
});

test("the end of input is no answer", async () => {
  expect(await ask("Apply? ", new PassThrough().end("yes\n"), new PassThrough())).toBe("");
});
