// macOS and Samba are not at hand, so the C library's answers are injected.
import path from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { scratchWorkspace } from "../workspace/testing/scratch";
import { readAttributes } from "./attributes";
import { systemError } from "./libc";
import { takeLock } from "./lock";
import { exchange } from "./native-rename";

const libc = vi.hoisted(() => vi.fn());

vi.mock("./libc", async (original) => ({
  ...(await original<object>()),
  libcFunction: (declaration: string) => libc.bind(null, /(\w+)\(/.exec(declaration)?.[1]),
}));

afterEach(() => {
  vi.restoreAllMocks();
  libc.mockReset();
});

test("the attributes that only the kernel of macOS may set are not carried over", () => {
  libc.mockImplementation((name, ...given) => {
    const bytes = Buffer.from(name === "listxattr" ? "com.apple.macl\0com.apple.provenance\0tags\0" : "red");
    const buffer = given.find(Buffer.isBuffer);
    return buffer ? bytes.copy(buffer) : bytes.length;
  });
  expect(readAttributes("file")).toEqual({ tags: btoa("red") });
});

test("a lock that a Samba share refuses is held, and is no error", () => {
  const file = path.join(scratchWorkspace().root, "lock");
  libc.mockImplementation(() => {
    throw systemError("EACCES");
  });
  expect(takeLock(file)).toBeNull();
});

test("on Windows, a write calls no C function", () => {
  const file = path.join(scratchWorkspace().root, "lock");
  vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  const release = takeLock(file);
  expect(release).not.toBeNull();
  release?.();
  expect(readAttributes(file)).toEqual({});
  expect(() => exchange(file, file)).toThrow("ENOSYS");
  expect(libc).not.toHaveBeenCalled();
});
