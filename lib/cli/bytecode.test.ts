import { execFileSync } from "node:child_process";
import path from "node:path";
import { expect, test } from "vitest";
import { packageRoot } from "../system/package-root";

const IS_REJECTED = `new vm.Script(fs.readFileSync(process.argv[1] + ".js", "utf8"), {
  cachedData: fs.readFileSync(process.argv[1] + ".bytecode"),
}).cachedDataRejected`;

// Bytecode that V8 refuses shows nowhere but in the time that a command takes.
test.each(["apply", "run", "inspect", "hook", "file-finder", "parsers/babel"])(
  "a new process takes the bytecode of %s",
  (name) => {
    const script = path.join(packageRoot(), "dist", name);
    expect(execFileSync(process.execPath, ["-p", IS_REJECTED, script], { encoding: "utf8" })).toContain("false");
  },
);
