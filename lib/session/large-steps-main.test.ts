import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { succeed } from "../protocol/result";
import { described, previewedFiles } from "../run/preview";
import { editReply } from "../run/testing/replies";
import { unwrap } from "../workspace/testing/scratch";
import { fileJsonInWorker } from "./large-steps";
import { whenIdle } from "./moves/jobs";
import { sendMessage } from "./moves/send-message";
import { loadSession } from "./store/load-session";
import { converse } from "./testing/conversation";
import { changeOf, fileOf } from "./view/step-details";

const TEXT = Array.from({ length: 5000 }, (_, n) => `def step_${n}():\n    return ${n}\n\n`).join("");

test("a large run is judged, mended, shown, stored and applied like any other, with no parsing or diffing on this thread", async () => {
  const chat = await converse({ "steps.py": TEXT });
  const edit = (after: string) => editReply("steps.py", TEXT, "def step_4321():", after);
  chat.model.reply(edit("def step_4321(:"), edit("def step_4321(value):"));
  const { session_id } = unwrap(sendMessage(chat.host, null, "apply: fix steps.py"));
  await whenIdle(session_id);
  const [stored] = unwrap(loadSession(chat.host, session_id)).steps;
  expect(described.has(stored.run.state.preview.changes)).toBe(true);
  const [step] = (await chat.settle(succeed({ session_id }))).steps;

  expect(step).toMatchObject({
    outcome: "previewed",
    attempts: [{ failures: [{ cause: "syntax" }] }, { kind: "mend", failures: [] }],
  });
  const files = previewedFiles(stored.run.state);
  expect(files).toMatchObject([{ diff: expect.stringContaining("-def step_4321():\n+def step_4321(value):\n") }]);
  expect(globalThis.papayuParsers).toBeUndefined();
  expect(await new Response(unwrap(await fileJsonInWorker(stored, "steps.py", "listed"))).json()).toEqual(
    fileOf(unwrap(changeOf(stored, "steps.py", "listed"))),
  );

  await chat.apply();
  const written = fs.readFileSync(path.join(chat.host.workspace.root, "steps.py"), "utf8");
  expect(written).toBe(TEXT.replace("def step_4321():", "def step_4321(value):"));
  expect(chat.trace()).toMatchObject({ outcome: "applied", files });
});
