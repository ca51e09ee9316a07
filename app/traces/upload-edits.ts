import { isErrorCode } from "@/lib/protocol/error-codes";
import { type Result, refuse, succeed } from "@/lib/protocol/result";
import type { ImportReport } from "@/lib/traces/import/import-edits";

/** Sends a file to be imported. The server reads as it works, so the share that is sent is the share that is done. */
export function uploadEdits(file: File, onProgress: (sentBytes: number) => void): Promise<Result<ImportReport>> {
  return new Promise((resolve) => {
    // fetch can't tell how much of a body has gone.
    const request = new XMLHttpRequest();
    request.open("POST", "/api/import");
    request.responseType = "json";
    request.upload.addEventListener("progress", ({ loaded }) => onProgress(loaded));
    request.addEventListener("loadend", () => {
      if (request.status === 200) return resolve(succeed(request.response));
      const { error_code = "", error_message = "" }: Record<string, string> = request.response ?? {};
      const lost = "The file did not reach the server whole. Importing it again is safe.";
      resolve(isErrorCode(error_code) ? refuse(error_code, error_message) : refuse("ERR_IO", lost));
    });
    request.send(file);
  });
}
