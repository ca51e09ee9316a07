import { expect, test, vi } from "vitest";
import { eventStream } from "./event-stream";

const requestWith = (signal?: AbortSignal) => new Request("http://localhost/", { signal });

test("sends each event on one line, and nothing once the reader has left", async () => {
  const stop = vi.fn();
  let send = (_: unknown) => {};
  const response = eventStream(requestWith(), (given) => {
    send = given;
    return stop;
  });
  send({ text: "два\nряда" });
  let text = "";
  for await (const chunk of response.body) {
    text += Buffer.from(chunk).toString();
    if (text.includes("data")) break;
  }
  expect(text).toBe('retry: 1000\n\ndata: {"text":"два\\nряда"}\n\n');
  await vi.waitFor(() => expect(stop).toHaveBeenCalledOnce());
  expect(() => send({ text: "late" })).not.toThrow();
});

test("unsubscribes when the request is aborted", () => {
  const stop = vi.fn();
  const browser = new AbortController();
  const request = requestWith(browser.signal);
  eventStream(request, () => stop);
  expect(stop).not.toHaveBeenCalled();
  browser.abort();
  expect(stop).toHaveBeenCalledOnce();
});

test("unsubscribes when the reader leaves", async () => {
  const stop = vi.fn();
  const reader = eventStream(requestWith(), () => stop).body?.getReader();
  await reader?.read();
  await reader?.cancel();
  await vi.waitFor(() => expect(stop).toHaveBeenCalledOnce());
});
