import { context, propagation, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import type { Guard } from './call.js';

const tracer = trace.getTracer('mcp-belay');

/** A span under MCP's semantic conventions. Without an OpenTelemetry SDK, the caller's context passes on untouched. */
export const tracing: Guard = (call, next) => {
  const parent = propagation.extract(context.active(), call.meta);
  const isTool = call.method === 'tools/call';
  const span = tracer.startSpan(
    isTool ? `tools/call ${call.tool.name}` : call.method,
    { kind: SpanKind.SERVER },
    parent,
  );
  if (!span.isRecording()) return next(call);

  span.setAttributes({ 'mcp.method.name': call.method, 'belay.request.id': call.requestId });
  if (isTool) span.setAttributes({ 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': call.tool.name });
  const active = trace.setSpan(parent, span);
  call.meta = { ...call.meta };
  propagation.inject(active, call.meta);
  return context.with(active, async () => {
    try {
      const outcome = await next(call);
      if (outcome.replayed) span.setAttribute('belay.replayed', true);
      if (outcome.type === 'failure') {
        const { code, effect } = outcome.failure;
        span.setAttributes({ 'error.type': 'tool_error', 'belay.code': code, 'belay.effect': effect });
        span.setStatus({ code: SpanStatusCode.ERROR });
      }
      return outcome;
    } finally {
      span.end();
    }
  });
};
