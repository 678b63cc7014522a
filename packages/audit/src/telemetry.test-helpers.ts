import { MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";

class OnDemandReader extends MetricReader {
  async onForceFlush() {}
  async onShutdown() {}
}

/** The real SDK, collecting in memory. */
export function telemetrySdk() {
  const exporter = new InMemorySpanExporter();
  const reader = new OnDemandReader();
  return {
    tracerProvider: new BasicTracerProvider({
      spanProcessors: [new SimpleSpanProcessor(exporter)],
    }),
    meterProvider: new MeterProvider({ readers: [reader] }),
    spans: () => exporter.getFinishedSpans(),
    metrics: async () =>
      (await reader.collect()).resourceMetrics.scopeMetrics.flatMap(({ metrics }) => metrics),
  };
}
