import { type Content, type Disk, realDisk } from "../transaction/disk";

/** Called before each operation, which it may stop by throwing or by dying. Operations are numbered from 1. */
export type Fault = (count: number, operation: keyof Disk, args: unknown[]) => void;

/** The real disk, with a fault in front of it. A write is half done when the fault is asked, as on a disk that fills. */
export function faultyDisk(fault: Fault, disk: Disk = realDisk): Disk {
  let count = 0;
  const wrap = (operation: keyof Disk) => {
    return (...args: unknown[]) => {
      const [file, data, mode] = args as Parameters<Disk["writeFile"]>;
      if (operation === "writeFile") realDisk.writeFile(file, halfOf(data), mode);
      fault(++count, operation, args);
      if (operation === "writeFile") realDisk.removeFile(file);
      Reflect.apply(disk[operation], disk, args);
    };
  };
  const operations = Object.keys(realDisk) as (keyof Disk)[];
  return Object.fromEntries(operations.map((operation) => [operation, wrap(operation)])) as Record<keyof Disk, never>;
}

const halfOf = (data: Content | string) =>
  typeof data === "string" || data instanceof Uint8Array ? data.slice(0, data.length >> 1) : "";

export function diskFull(): never {
  throw Object.assign(new Error("injected"), { code: "ENOSPC" });
}

const refusing = (code: string) => (): never => {
  throw Object.assign(new Error("injected"), { code });
};

/** The real disk, and two that answer as NFS and as FAT do. */
export const FILE_SYSTEMS: Record<string, Disk> = {
  "a local disk": realDisk,
  "a disk that can't exchange": { ...realDisk, exchange: refusing("EINVAL") },
  "a disk with no exchange or links": { ...realDisk, exchange: refusing("EINVAL"), link: refusing("EPERM") },
};

/** One on which each file comes from another mount. */
export const ACROSS_MOUNTS: Disk = { ...realDisk, link: refusing("EXDEV") };
