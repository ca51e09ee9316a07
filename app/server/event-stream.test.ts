import { expect, test, vi } from "vitest";
import { eventStream } from "./event-stream";

const requestWith = (signal?: AbortSignal) => new Request("http://localhost/", { signal });

test("sends each event on one line, and nothing after the close", async () => {
  const stop = vi.fn();
  const response = eventStream(requestWith(), ({ send, close }) => {
    send({ text: "два\nряда" });
    close();
    send({ text: "late" });
    close();
    return stop;
  });
  expect(await response.text()).toBe('retry: 1000\n\ndata: {"text":"два\\nряда"}\n\n');
  expect(stop).toHaveBeenCalledOnce();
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
