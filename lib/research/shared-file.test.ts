import { expect, test } from "vitest";
import * as z from "zod";
import { succeed } from "../protocol/result";
import { scratchHost } from "../session/testing/scratch";
import { unwrap } from "../workspace/testing/scratch";
import { changeSharedFile, readSharedFile } from "./shared-file";

const SECOND = {
  relative: "list.json",
  upgrades: [({ name, ...rest }) => ({ ...rest, names: [name.trim()] })],
  schema: z.looseObject({ names: z.array(z.string()) }),
};
const hostWith = (json: object) => scratchHost({ ".papa-yu/list.json": JSON.stringify(json) });

test.each([{ name: "a" }, { schema_version: 1, name: "a" }, { schema_version: "1", name: "a" }])(
  "%j is upgraded, and written back with today's number",
  (json) => {
    const { workspace, read } = hostWith(json);
    unwrap(changeSharedFile(workspace, SECOND, succeed));
    expect(JSON.parse(read(".papa-yu/list.json"))).toEqual({ schema_version: 2, names: ["a"] });
  },
);

test("a file that an upgrade can't read is refused", () => {
  expect(readSharedFile(hostWith({ name: 5 }).workspace, SECOND)).toMatchObject({ code: "ERR_UNREADABLE" });
});
