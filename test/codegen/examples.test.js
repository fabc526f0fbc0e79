// SDKs generated from the vendors' examples do what those vendors' pages say of their own.
import { expect, onTestFinished, test } from 'vitest';
import { faultProxy } from '../client/fault-proxy.js';
import { project } from './support.js';

async function example(vendor, options) {
  const { start } = await import(`../../examples/${vendor}/server.js`);
  const { url, close } = await start({ port: 0, ...options });
  onTestFinished(close);
  return url;
}

async function sdkOf(name, url) {
  const sdk = project();
  expect(await sdk.generate(['--url', url, '--token', 'full'], name)).toBe('');
  return sdk;
}

const AUTOCISO = {
  typescript: (url, lossy, busy) => `
    import * as sdk from './autociso-ts/index.js';
    import { AutocisoClient, TOOL_META, ToolError } from './autociso-ts/index.js';
    const as = (token: string, url = '${url}') => new AutocisoClient({ url, token, retryDelayMs: 1 });
    const classes = ['AutocisoAuthError', 'AutocisoScopeError', 'AutocisoPermissionError', 'AutocisoRateLimitError', 'AutocisoTransportError'] as const;
    async function failure(call: Promise<unknown>) {
      const error = await call.then(() => undefined, (thrown: unknown) => thrown);
      if (!(error instanceof sdk.AutocisoError)) throw new Error('No failure');
      const { retryable, effect, retryAfterSeconds: wait, scope, reason, feature, limit } = error;
      const names = [...classes.filter((name) => error instanceof sdk[name]), ...(error instanceof ToolError ? ['ToolError'] : [])];
      return { class: names.join(), retryable, effect, wait, scope, reason, feature, limit };
    }
    const client = as('full');
    for (let n = 0; n < 30; n++) await client.employee.resolve({ ids: ['a'] });
    const flaky = as('full', '${lossy}');
    const writes = [
      await failure(flaky.risk.createDraft({ title: 'New' })),
      await failure(flaky.iso.auditSimulate()),
      await failure(flaky.supplier.questionnaireClone({ id: 1 })),
      await failure(flaky.supplier.questionnaireUpdateQuestion({ id: 1, question: 0, text: 'Q' })),
      await failure(flaky.supplier.questionnaireUpdateOption({ id: 1, question: 0, option: 0, text: 'O' })),
    ];
    console.log(JSON.stringify({
      writes,
      risks: (await flaky.risk.registerList()).risks.map(({ title }) => title),
      token: await failure(as('wrong').risk.registerList()),
      scope: await failure(as('no-scopes').risk.registerList()),
      permission: await failure(as('starter').risk.createDraft({ title: 'No' })),
      feature: await failure(as('starter').privacy.requestList()),
      size: await failure(client.evidence.export({ days: 3650 })),
      inBand: await failure(flaky.employee.resolve({ ids: ['a'] })),
      http: await failure(as('full', '${busy}').risk.registerList()),
      features: [TOOL_META.privacy_request_list.requiresFeature, TOOL_META.risk_register_list.requiresFeature ?? null],
    }));`,
  python: (url, lossy, busy) => `
import json
from collections.abc import Callable
import autociso_mcp as sdk
from autociso_mcp import REQUIRES_FEATURE, TOOL_META, AutocisoClient

def acting(token: str, url: str = "${url}") -> AutocisoClient:
    clients.append(AutocisoClient(url=url, token=token, retry_delay=0.001))
    return clients[-1]

def failure(call: Callable[[], object]) -> dict[str, object]:
    classes = ["AutocisoAuthError", "AutocisoScopeError", "AutocisoPermissionError", "AutocisoRateLimitError", "AutocisoTransportError", "ToolError"]
    try:
        call()
    except sdk.AutocisoError as error:
        return {
            "class": ",".join(name for name in classes if isinstance(error, getattr(sdk, name))),
            "retryable": error.retryable, "effect": error.effect, "wait": error.retry_after_seconds,
            "scope": error.scope, "reason": error.reason, "feature": error.feature, "limit": error.limit,
        }
    raise RuntimeError("No failure")

clients: list[AutocisoClient] = []
client = acting("full")
for _ in range(30):
    client.employee.resolve(ids=["a"])
flaky = acting("full", "${lossy}")
print(json.dumps({
    "writes": [
        failure(lambda: flaky.risk.create_draft(title="New")),
        failure(lambda: flaky.iso.audit_simulate()),
        failure(lambda: flaky.supplier.questionnaire_clone(id=1)),
        failure(lambda: flaky.supplier.questionnaire_update_question(id=1, question=0, text="Q")),
        failure(lambda: flaky.supplier.questionnaire_update_option(id=1, question=0, option=0, text="O")),
    ],
    "risks": [risk["title"] for risk in flaky.risk.register_list()["risks"]],
    "token": failure(acting("wrong").risk.register_list),
    "scope": failure(acting("no-scopes").risk.register_list),
    "permission": failure(lambda: acting("starter").risk.create_draft(title="No")),
    "feature": failure(acting("starter").privacy.request_list),
    "size": failure(lambda: client.evidence.export(days=3650)),
    "inBand": failure(lambda: flaky.employee.resolve(ids=["a"])),
    "http": failure(acting("full", "${busy}").risk.register_list),
    "features": [TOOL_META["privacy_request_list"].requires_feature, REQUIRES_FEATURE["risk_register_list"]],
}))
for each in clients:
    each.close()`,
};

test.each(['typescript', 'python'])("AutoCISO's SDK in %s", async (language) => {
  const url = await example('autociso');
  const lossy = await faultProxy(url, [
    'lose',
    'cut',
    'lose',
    { status: 503 },
    { status: 429 },
    { status: 502 },
    'cut',
  ]);

  // A clock that stands still keeps this server's window full, with a wait short enough to be slept.
  const clock = { now: () => 1.8e12, after: () => () => {} };
  const busy = await faultProxy(await example('autociso', { clock, settings: { limits: [{ rate: '1/1s' }] } }));
  const { connect } = await import('../../dist/client/index.js');
  const first = await connect(busy.url, { token: 'full' });
  await first.call('risk_register_list');
  await first.close();

  const sdk = await sdkOf('Autociso', url);
  const seen = JSON.parse(await sdk[language](AUTOCISO[language](url, lossy.url, busy.url)));
  const lost = { class: 'AutocisoTransportError', retryable: false, effect: 'unknown' };
  expect(seen).toMatchObject({
    writes: [lost, lost, lost, lost, { class: 'AutocisoRateLimitError' }],
    risks: ['Laptops are not encrypted', 'New'],
    token: { class: 'AutocisoAuthError' },
    scope: { class: 'AutocisoScopeError', scope: 'mcp:read' },
    permission: { class: 'AutocisoPermissionError' },
    feature: { class: 'ToolError', retryable: false, reason: 'FEATURE_NOT_ENTITLED', feature: 'privacy_operations' },
    size: { class: 'ToolError', retryable: false, limit: 262144 },
    inBand: { class: 'ToolError', retryable: false },
    http: { class: 'AutocisoRateLimitError' },
    features: ['privacy_operations', null],
  });
  expect(seen.inBand.wait).toBeGreaterThan(3000);
  expect(lossy.calls.map(({ name }) => name)).toEqual([
    'risk_create_draft',
    'iso_audit_simulate',
    'supplier_questionnaire_clone',
    'supplier_questionnaire_update_question',
    'supplier_questionnaire_update_option',
    ...Array(3).fill('risk_register_list'),
    'employee_resolve',
  ]);
  expect(busy.calls).toHaveLength(1 + 3);
  expect(busy.calls[3].at - busy.calls[1].at).toBeGreaterThan(1990);
});

test.each([
  {
    name: 'Aeris',
    typescript: "(await client.campaign.boost({ id: 'spring', amount: 10 })).budget",
    python: 'client.campaign.boost(id="spring", amount=10)["budget"]',
    printed: ['10\n', '20\n'],
  },
  {
    name: 'Revspire',
    typescript: "((await client.dealroom.createFromPlaybook({ playbook: 'p' })) as { id: number }).id",
    python: 'client.dealroom.create_from_playbook(playbook="p")["id"]',
    printed: ['1\n', '2\n'],
  },
])("a write that $name's SDKs retry reuses its key, and runs once", async ({ name, typescript, python, printed }) => {
  const stem = name.toLowerCase();
  const url = await example(stem);
  const proxy = await faultProxy(url, ['lose', 'cut', undefined, 'lose', 'cut']);
  const sdk = await sdkOf(name, url);
  expect([
    await sdk.typescript(`import { ${name}Client } from './${stem}-ts/index.js';
      const client = new ${name}Client({ url: '${proxy.url}', token: 'full' });
      console.log(String(${typescript}));`),
    await sdk.python(`from ${stem}_mcp import ${name}Client
with ${name}Client(url="${proxy.url}", token="full") as client:
    print(${python})`),
  ]).toEqual(printed);

  const keys = proxy.calls.map((call) => call.arguments.idempotency_key);
  expect(keys).toEqual([...Array(3).fill(keys[0]), ...Array(3).fill(keys[3])]);
  expect(keys[3]).not.toBe(keys[0]);
});
