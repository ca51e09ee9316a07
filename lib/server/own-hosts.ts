import { isIPv6 } from "node:net";
import os from "node:os";

const LOOPBACK = ["127.0.0.1", "localhost", "::1"];
const EVERY_INTERFACE = new Map([
  ["0.0.0.0", "127.0.0.1"],
  ["::", "::1"],
]);

/** `host:port` as a browser writes it in a Host header: lower case, and without port 80. */
export function canonicalHost(hostAndPort: string): string {
  return hostAndPort.toLowerCase().replace(/:80$/, "");
}

function joinHost(host: string, port: number): string {
  return canonicalHost(`${isIPv6(host) ? `[${host}]` : host}:${port}`);
}

/** The origin at which this machine reaches a server that listens on `host`. */
export function localOrigin(host: string, port: number): string {
  return `http://${joinHost(EVERY_INTERFACE.get(host) ?? host, port)}`;
}

/** Every name that the server answers to. Any other may be a hostile site's, resolved to this machine. */
export function ownHosts(host: string, port: number, allowedHosts: readonly string[]): Set<string> {
  const names = [...LOOPBACK, ...(EVERY_INTERFACE.has(host) ? machineNames() : [host])];
  return new Set([...names.map((name) => joinHost(name, port)), ...allowedHosts.map(canonicalHost)]);
}

function machineNames(): string[] {
  const interfaces = Object.values(os.networkInterfaces()).flatMap((addresses) => addresses ?? []);
  return [os.hostname(), ...interfaces.map(({ address }) => address)];
}
