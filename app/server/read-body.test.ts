import { expect, test } from "vitest";
import { readBody } from "./read-body";

const post = (body: BodyInit) => new Request("http://localhost/", { method: "POST", body, duplex: "half" });

test("a body at the limit is read, and one byte more is refused", async () => {
  expect(await readBody(post("éé"), 4)).toEqual({ ok: true, value: Buffer.from("éé") });
  expect(await readBody(post("éé!"), 4)).toMatchObject({ code: "ERR_CONTENT_TOO_LARGE" });
});

test("an endless body is refused", async () => {
  const endless = new ReadableStream({ pull: (controller) => controller.enqueue(new Uint8Array(1000)) });
  expect(await readBody(post(endless), 10_000)).toMatchObject({ code: "ERR_CONTENT_TOO_LARGE" });
});
