import { beforeAll, describe, expect, test } from 'vitest';
import { installRunner, runConformance, scoredScenarios } from './support/conformance-runner.js';
import { gateway, sdkServer } from './support/upstreams.js';

const REVISIONS = [
  {
    revision: '2025-11-25',
    unscored: ['server-session-lifecycle', 'json-schema-2020-12'],
    upstreams: [
      ['http', 'both'],
      ['http', 'legacy'],
      ['stdio', 'both'],
      ['stdio', 'legacy'],
    ],
  },
  {
    revision: '2026-07-28',
    unscored: ['http-header-validation', 'http-custom-header-server-validation', 'json-schema-2020-12'],
    // These scenarios name the keys of `inputRequests`, which only a 2026 upstream can choose.
    upstreams: [
      ['http', 'both'],
      ['stdio', 'both'],
    ],
  },
];

// A server may answer in JSON or on a stream, and the runner makes this check only of one that chose a stream.
const STREAM_ONLY = 'server-sse-streams-functional';

beforeAll(installRunner);

describe.each(REVISIONS)('conformance with $revision', ({ revision, unscored, upstreams }) => {
  /** Expects no failure and no warning, and gives the checks that each scenario passed. */
  async function expectConformance(url) {
    const { code, checks } = await runConformance(url, revision);
    const passed = {};
    const faults = [];
    for (const scenario of [...scoredScenarios(revision), ...unscored]) {
      const having = (...statuses) => (checks[scenario] ?? []).filter(({ status }) => statuses.includes(status));
      passed[scenario] = having('SUCCESS')
        .map(({ id }) => id)
        .filter((id) => id !== STREAM_ONLY);
      if (passed[scenario].length === 0) faults.push(`${scenario}: passed no check`);
      for (const { id, errorMessage } of having('FAILURE', 'WARNING'))
        faults.push(`${scenario}: ${id}: ${errorMessage}`);
    }
    expect(faults).toEqual([]);
    expect(code).toBe(0);
    return passed;
  }

  let direct;
  const directly = () => {
    direct ??= sdkServer('conformance-server', 'http', 'both').then(({ url }) => expectConformance(url));
    return direct;
  };

  test('the fixture passes by itself', directly);

  test.for(upstreams)('the gateway passes the same checks (upstream: %s, eras: %s)', async ([transport, eras]) => {
    const expected = await directly();
    const server = await sdkServer('conformance-server', transport, eras);
    expect(await expectConformance(await gateway({ ...server, roots: true }))).toEqual(expected);
  });
});
