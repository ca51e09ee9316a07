import { DiagLogLevel, diag } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import { version } from "../../../package.json";
import { type Result, refuse, succeed } from "../../protocol/result";
import type { Span } from "./spans-of-trace";

interface SpanSender {
  /** Resolves once the receiver has taken the spans, or the exporter has given up retrying. */
  send: (spans: Span[]) => Promise<Result<void>>;
  close: () => Promise<void>;
}

const SCOPE = { name: "papayu-web", version };

/** The official exporter, which reads the standard `OTEL_EXPORTER_OTLP_*` variables itself. */
export function createSpanSender(onWarning: (text: string) => void): Result<SpanSender> {
  const fault = settingFault();
  if (fault) return refuse("ERR_BAD_SETTING", fault);
  // Spans that a receiver rejects in part are reported nowhere else.
  const report = (message: string, ...details: unknown[]): void => onWarning([message, ...details].join(" "));
  diag.disable();
  diag.setLogger({ error: report, warn: report, info: report, debug: report, verbose: report }, DiagLogLevel.WARN);

  const exporter = new OTLPTraceExporter();
  const ours = resourceFromAttributes({ "service.name": SCOPE.name, "service.version": version });
  const resource = ours.merge(detectResources({ detectors: [envDetector] }));
  return succeed({
    send: (spans) =>
      new Promise((resolve) => {
        const readable = spans.map((span) => ({ ...span, resource, instrumentationScope: SCOPE }));
        exporter.export(readable, ({ code, error }) => resolve(code === 0 ? succeed(undefined) : notTaken(error)));
      }),
    close: () => exporter.shutdown(),
  });
}

/** Given a URL that it can't read, the exporter would quietly send to its default instead. */
function settingFault(): string | null {
  const firstSet = (suffix: string): string | undefined =>
    [`OTEL_EXPORTER_OTLP_TRACES_${suffix}`, `OTEL_EXPORTER_OTLP_${suffix}`].find((name) => process.env[name]?.trim());
  const [protocol, endpoint] = [firstSet("PROTOCOL"), firstSet("ENDPOINT")];
  if (protocol && process.env[protocol]?.trim() !== "http/protobuf")
    return `${protocol} must be http/protobuf, or unset.`;
  const scheme = endpoint && URL.parse(process.env[endpoint]?.trim() ?? "")?.protocol;
  return endpoint && scheme !== "http:" && scheme !== "https:" ? `${endpoint} must be an http or https URL.` : null;
}

function notTaken(error: Error | undefined): Result<void> {
  const reason =
    [error && "code" in error ? error.code : "", error?.message].filter(Boolean).join(" ") || "no reason given";
  return refuse("ERR_EXPORT_FAILED", `The receiver did not take the spans (${reason}).`);
}
