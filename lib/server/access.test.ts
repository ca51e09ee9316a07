import os from "node:os";
import { expect, test } from "vitest";
import { localOrigin, ownHosts } from "./access";

test("on loopback, only the loopback names and the allowed ones are ours", () => {
  expect([...ownHosts("127.0.0.1", 4870, ["Box.test:80"])]).toEqual([
    "127.0.0.1:4870",
    "localhost:4870",
    "[::1]:4870",
    "box.test",
  ]);
});

test("on every interface, so is the machine's name", () => {
  const hosts = ownHosts("0.0.0.0", 4870, []);
  expect(hosts).toContain(`${os.hostname().toLowerCase()}:4870`);
  expect(hosts).not.toContain("0.0.0.0:4870");
});

test("the printed origin is one that a browser can open", () => {
  expect(localOrigin("0.0.0.0", 4870)).toBe("http://127.0.0.1:4870");
  expect(localOrigin("::", 4870)).toBe("http://[::1]:4870");
  expect(localOrigin("localhost", 80)).toBe("http://localhost");
});
