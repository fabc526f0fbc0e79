import { execFileSync } from 'node:child_process';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeFailure } from '../../dist/dialects/decode.js';
import { DIALECTS } from '../../dist/dialects/index.js';
import { CODES, codeSlug, TRANSIENT_STATUSES } from '../../dist/errors/codes.js';
import { failure } from '../../dist/errors/failure.js';
import { pythonEnv } from '../support/python.js';

const ALL_CODES = [...Object.keys(CODES), 'A_CODE_OF_THE_TOOLS_OWN'];
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });

/** A tool's own details may use the names that a dialect does. */
const details = fc.record(
  {
    level: fc.constantFrom('tool', 'global', 'upstream'),
    status: fc.constantFrom(400, 404, 408, 421, 429, 500, 503),
    reason: fc.constant('WRITES_DISABLED'),
    code: fc.constant('RATE_LIMITED'),
    effect: fc.constant('none'),
    retryable: fc.boolean(),
    retryAfterMs: fc.constant(5),
  },
  { requiredKeys: [] },
);

const reports = (code, given = {}) =>
  fc
    .record({
      message: fc.string(),
      retryable: fc.boolean(),
      retryAfterMs: maybe(fc.nat(4_000_000)),
      effect: fc.constantFrom('none', 'applied', 'unknown'),
      details,
      stage: fc.constantFrom('tool', 'relay', 'request'),
      era: fc.constantFrom('legacy', 'modern'),
      canSetStatus: fc.boolean(),
      canStepUp: fc.boolean(),
      keyed: fc.boolean(),
      ...given,
    })
    .map(({ message, retryable, retryAfterMs, effect, details, ...context }) => ({
      ...context,
      envelope: {
        ...failure(code, message, { retryable, retryAfterMs, effect, details }),
        requestId: '3f2b8c1e-7a4d-4e9b-9c56-0d1e2f3a4b5c',
        tool: 'example',
        docsUrl: `https://mcp.example.com/docs/errors/${codeSlug(code)}`,
      },
    }));

function send(dialect, report) {
  const { status, ...answer } = dialect.encode(report);
  return { status, body: JSON.stringify(answer.body ?? { jsonrpc: '2.0', id: 1, ...answer }) };
}

/** The vendor's object, whether it is the body, a result's text or an error's data. */
function vendorObject({ body }) {
  const message = JSON.parse(body);
  if (!message.jsonrpc) return message;
  return message.result ? JSON.parse(message.result.content[0].text) : message.error.data;
}

/** Whether a client that knows only the vendor's page would send the call again. */
const RETRIED_BY_THE_PAGE = {
  autociso: ({ error }, status) => error === 'RATE_LIMITED' || TRANSIENT_STATUSES.includes(status),
  aeris: ({ error_envelope: { code, retryable } }, status) =>
    retryable ||
    ['RATE_LIMITED', 'UPSTREAM_UNAVAILABLE', 'TIMEOUT', 'INTERNAL'].includes(code) ||
    TRANSIENT_STATUSES.includes(status),
  revspire: (body, status) =>
    body.retryable ||
    ['RATE_LIMITED', 'TOOL_TIMEOUT'].includes(body.code) ||
    [status, body.status].some((each) => TRANSIENT_STATUSES.includes(each)),
};

const holds = (arbitrary, check) => fc.assert(fc.property(arbitrary, check), { seed: 3, numRuns: 150 });

describe.for(Object.values(DIALECTS))('$name', (dialect) => {
  test.for(ALL_CODES)('%s keeps its code, retry decision and wait', async (code) => {
    await holds(reports(code), (report) => {
      const { retryable, retryAfterMs, effect } = report.envelope;
      const answer = send(dialect, report);
      const error = decodeFailure(answer);
      // AutoCISO's page sets both exceptions: its limit is in whole seconds, and is never retried in-band.
      const limit = dialect.name === 'autociso' && error.wireCode === 'RATE_LIMITED';
      expect(error.code).toBe(code);
      expect(error.retryable).toBe(limit ? retryable && answer.status === 429 : retryable);
      expect(error.retryAfterMs).toBe(limit && retryAfterMs ? Math.ceil(retryAfterMs / 1000) * 1000 : retryAfterMs);
      // Its oversize result has no room to say that it was a read's.
      expect(error.effect).toBeOneOf(error.wireCode === 'RESULT_TOO_LARGE' ? [effect, 'unknown'] : [effect]);
    });
  });

  test.for(ALL_CODES)('%s never invites the repeat of a write that may have run', async (code) => {
    const unsafe = {
      retryable: fc.constant(false),
      effect: fc.constantFrom('applied', 'unknown'),
      stage: fc.constant('tool'),
    };
    await holds(reports(code, unsafe), (report) => {
      const answer = send(dialect, report);
      expect(decodeFailure(answer)).toMatchObject({ retryable: false, effect: expect.not.stringMatching('none') });
      expect(TRANSIENT_STATUSES).not.toContain(answer.status);
      if (dialect.name !== 'belay')
        expect(RETRIED_BY_THE_PAGE[dialect.name](vendorObject(answer), answer.status)).toBe(false);
    });
  });
});

test('autociso sends only the statuses and codes of its page, and no message, for any failure', async () => {
  const codes =
    /^(SCOPE_FORBIDDEN|NOT_PERMITTED|INVALID_ARGUMENTS|INTERNAL_ERROR|ORG_SUSPENDED|UNKNOWN_TOOL|RATE_LIMITED|RESULT_TOO_LARGE)$/;
  for (const code of ALL_CODES) {
    await holds(reports(code), (report) => {
      const answer = send(DIALECTS.autociso, report);
      expect([200, 401, 404, 429]).toContain(answer.status);
      expect(vendorObject(answer).error).toMatch(codes);
      expect(vendorObject(answer)).not.toHaveProperty('message');
    });
  }
});

test('Python reads every dialect as TypeScript does', async () => {
  const samples = await Promise.all(ALL_CODES.map((code) => fc.sample(reports(code), { seed: 4, numRuns: 25 })));
  const answers = Object.values(DIALECTS).flatMap((dialect) => samples.flat().map((report) => send(dialect, report)));
  const program = `
import json, sys
from mcp_belay import decode_failure
errors = [decode_failure(answer["status"], {}, answer["body"]) for answer in json.load(sys.stdin)]
print(json.dumps([[type(e).__name__, e.code, e.wire_code, e.status, e.retryable, e.retry_after_ms, e.effect] for e in errors]))`;
  const { python, env } = await pythonEnv();
  const printed = execFileSync(python, ['-c', program], { env, input: JSON.stringify(answers) });
  expect(JSON.parse(printed)).toEqual(
    answers
      .map(decodeFailure)
      .map((e) => [e.name, e.code, e.wireCode, e.status, e.retryable, e.retryAfterMs ?? null, e.effect]),
  );
});
