// Node's own streams for a pipe load all of its networking, which would add a twentieth to the time of `papayu apply`.
// Importing this puts plain writes in their place. A terminal keeps Node's stream.
import fs from "node:fs";
import { errnoOf } from "../system/system-error";

const { Writable } = process.getBuiltinModule("node:stream");

function writeDirectly(name: "stdout" | "stderr", descriptor: number): void {
  if (fs.fstatSync(descriptor).isCharacterDevice()) return;
  const usual = Object.getOwnPropertyDescriptor(process, name)?.get;
  const direct = new Writable({
    write(chunk: Buffer, _encoding, done): void {
      let written = 0;
      try {
        while (written < chunk.length) written += fs.writeSync(descriptor, chunk, written);
      } catch (error) {
        // Only Node's stream can wait for a pipe that is full and does not block. Its errors come through `done`.
        const stream: NodeJS.WriteStream | undefined = errnoOf(error) === "EAGAIN" ? usual?.() : undefined;
        if (stream?.listenerCount("error") === 0) stream.on("error", () => {});
        if (stream) stream.write(chunk.subarray(written), done);
        else done(error as Error);
        return;
      }
      done();
    },
  });
  Object.defineProperty(process, name, { configurable: true, get: () => direct });
}

writeDirectly("stdout", 1);
writeDirectly("stderr", 2);
