import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { AWKWARD_ARGUMENTS, AWKWARD_NAMES, AWKWARD_TEXT, awkwardTools, manyTools } from './awkward-tools.js';
import { listServer, project } from './support.js';

const json = JSON.stringify;
const oddArguments = Object.fromEntries(AWKWARD_ARGUMENTS.map(([key], n) => [key, `v${n}`]));

async function awkwardProject() {
  const server = await listServer(awkwardTools);
  const sdk = project();
  return { server, sdk, warnings: await sdk.generate(['--url', server.url]) };
}

/** Both languages' programs make the same calls, which must reach the wire as the server spells them. */
function expectWire({ calls }) {
  const named = calls.splice(0, AWKWARD_NAMES.length);
  expect(named.map(({ name }) => name)).toEqual(AWKWARD_NAMES.map(({ name }) => name));
  const [odd, nullable, made, given, keyed, ...texts] = calls;
  expect(Object.entries(odd.args).sort()).toEqual(Object.entries({ ...oddArguments, other: 1 }).sort());
  expect(nullable.args).toEqual({ nullable: null });
  expect(made.args).toEqual({ title: 't', idempotency_key: expect.stringMatching(/^[\w-]{32,}$/) });
  expect(given.args).toEqual({ title: 't', idempotency_key: 'mine' });
  expect(keyed).toEqual({ name: 'echo', args: {}, key: 'meta' });
  expect(texts.slice(0, AWKWARD_TEXT.length).map(({ args }) => args.pick)).toEqual(AWKWARD_TEXT);
}

test('a TypeScript SDK of awkward tools is typed, and keeps the names on the wire', async () => {
  const { server, sdk, warnings } = await awkwardProject();
  const printed = await sdk.typescript(`
    import { AcmeClient, TOOL_META } from './acme-ts/index.js';
    const client = await Promise.resolve(new AcmeClient({ url: ${json(server.url)} }));
    ${AWKWARD_NAMES.map(({ ts }) => `await client.${ts}();`).join('\n')}
    await client.odd.arguments({ ${Object.entries(oddArguments).map(([key, value]) => `[${json(key)}]: '${value}'`)}, other: 1 });
    await client.types.nullable({ plain: undefined, nullable: null });
    await client.ticket.create({ title: 't' });
    await client.ticket.create({ title: 't' }, { idempotencyKey: 'mine' });
    await client.echo({}, { idempotencyKey: 'meta' });
    ${AWKWARD_TEXT.map((pick) => `await client.text.all({ pick: ${json(pick)} });`).join('\n')}

    const { root } = await client.types.tree({ root: { label: 'a', children: [{ label: 'b' }] } });
    const label: string | undefined = root.children?.[0].label;
    await client.odd.arguments({ from: 'a' });
    await client.types.json({ value: [1, { a: ['b'] }] });
    await client.types.self({ next: { next: { n: 1 } } });
    await client.types.dangling({ lost: [1], kept: 1 });
    await client.types.either({ id: 'a', kind: 'square', side: 1 });
    await client.types.draft7({ pair: ['a', 1], escaped: 1, anchored: true, merged: { id: 'a', more: 1 } });
    await client.types.modern({ row: ['a', 1, 2], embedded: { n: 1 }, open: { id: 'a', b: 1 }, big: 1n });
    export const mistakes = [${[
      'types.tree()',
      'types.tree({ root: { label: "a", children: [{ label: 1 }] } })',
      'types.nullable({ plain: null })',
      'types.nullable({ plian: "a" })',
      'types.dangling({ kept: "a" })',
      'types.union({ shape: { kind: "circle", side: 1 } })',
      'types.draft7({ pair: [1, "a"] })',
      'types.draft7({ escaped: "a" })',
      'types.draft7({ anchored: "a" })',
      'types.draft7({ merged: { more: 1 } })',
      'types.modern({ anchored: "a" })',
      'types.modern({ counts: { x: "a" } })',
      'text.all({ pick: "other" })',
    ].map((call) => `\n// @ts-expect-error\n() => client.${call}`)}];
    const features = [${AWKWARD_TEXT.map((_, n) => `TOOL_META.text_n${n}.requiresFeature`)}];
    console.log(JSON.stringify({ label, features, names: Object.keys(TOOL_META).sort() }));
    await client.close();`);

  expectWire(server);
  const names = awkwardTools.map(({ name }) => name).sort();
  expect(JSON.parse(printed)).toEqual({ label: 'b', features: AWKWARD_TEXT, names });
  const warned = new Set([...warnings.matchAll(/^warning: "(.*?)"/gm)].map((match) => match[1]));
  expect([...warned]).toEqual(['GET_USER', 'get-user', 'types_circular', 'types_dangling', 'types_malformed']);

  const strictest = ['--noUnusedLocals', '--exactOptionalPropertyTypes', '--erasableSyntaxOnly', '--stripInternal'];
  for (const settings of [
    ['--module', 'node16', '--target', 'es2020', '--verbatimModuleSyntax'],
    ['--module', 'preserve', '--isolatedModules', '--declaration', ...strictest],
    ['--module', 'commonjs'],
  ]) {
    await sdk.tsc('acme-ts/index.ts', '--skipLibCheck', '--outDir', 'other', ...settings);
  }
  expect(readFileSync(join(sdk.cwd, 'other/index.d.ts'), 'utf8')).toMatch(/ n7: /);
});

test('a Python SDK of awkward tools is typed, and keeps the names on the wire', async () => {
  const { server, sdk } = await awkwardProject();
  const text = (value) => json(value).replace(/[\u2028\u202e]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
  const calls = [
    ...AWKWARD_NAMES.map(({ python }) => `${python}()`),
    `odd.arguments(${AWKWARD_ARGUMENTS.map(([key, keyword]) => `${keyword}="${oddArguments[key]}"`)}, other=1)`,
    'types.nullable(plain=OMIT, nullable=None)',
    'ticket.create(title="t")',
    'ticket.create(title="t", idempotency_key="mine")',
    'echo(idempotency_key="meta")',
    ...AWKWARD_TEXT.map((pick) => `text.all(pick=${text(pick)})`),
    'types.json(value=[1, {"a": ["b"]}])',
    'types.self(next={"next": {"n": 1}})',
    'types.either(id="a", kind="square", side=1)',
    'types.draft7(pair=["a", 1], escaped=1, anchored=True, merged={"id": "a", "more": 1})',
    'types.modern(embedded={"n": 1}, open={"id": "a", "b": 1}, mixed=0.5, call_options={"timeout": 60})',
  ];
  const mistakes = [
    'types.tree()',
    'types.tree(root={"label": "a", "children": [{"label": 1}]})',
    'types.nullable(plain=None)',
    'types.nullable(plian="a")',
    'types.union(shape={"kind": "circle", "side": 1})',
    'types.draft7(merged={"more": 1})',
    'odd.arguments(other="a")',
    'text.all(pick="other")',
  ];
  const printed = await sdk.python(`
import asyncio, inspect, json, typing
from acme_mcp import OMIT, REQUIRES_FEATURE, TOOL_META, AcmeClient, AsyncAcmeClient, types

async def main() -> None:
    async with AsyncAcmeClient(url=${json(server.url)}) as client:
${calls.map((call) => `        await client.${call}`).join('\n')}

def mistakes(client: AcmeClient) -> None:
${mistakes.map((call) => `    client.${call}  # type: ignore`).join('\n')}

with AcmeClient(url=${json(server.url)}) as client:
${calls.map((call) => `    client.${call}`).join('\n')}
    label: str = client.types.tree(root={"label": "a", "children": [{"label": "b"}]})["root"]["children"][0]["label"]
asyncio.run(main())
for each in vars(types).values():
    if typing.is_typeddict(each):
        typing.get_type_hints(each)
print(json.dumps({
    "label": label,
    "required": sorted(types.TypesTreeArgsNode.__required_keys__),
    "names": list(TOOL_META),
    "features": [REQUIRES_FEATURE[f"text_n{n}"] for n in range(${AWKWARD_TEXT.length})],
    "docs": [(inspect.getdoc(getattr(client.text, f"n{n}")) or "").split("\\n\\nArgs:")[0] for n in range(${AWKWARD_TEXT.length})],
}))`);

  expectWire({ calls: server.calls.slice(0, calls.length) });
  expectWire({ calls: server.calls.slice(calls.length + 1) });
  const { names, ...rest } = JSON.parse(printed);
  expect(names.sort()).toEqual(awkwardTools.map(({ name }) => name).sort());
  expect(rest).toEqual({
    label: 'b',
    required: ['label'],
    features: AWKWARD_TEXT,
    docs: AWKWARD_TEXT.map((each) => each.toWellFormed()),
  });
  expect(readFileSync(join(sdk.cwd, 'acme-python/acme_mcp/types.py'), 'utf8')).not.toMatch(/^# mypy:/m);
  await sdk.expectFormatted(['acme'], ['python']);
});

test('SDKs of 500 tools type-check and make calls', async () => {
  const server = await listServer(manyTools(500));
  const sdk = project();
  expect(await sdk.generate(['--url', server.url])).toBe('');
  const printed = await Promise.all([
    sdk.typescript(`import { AcmeClient } from './acme-ts/index.js';
      const id: number = (await new AcmeClient({ url: '${server.url}' }).area24.action499({ id: 7 })).id;
      console.log(String(id));`),
    sdk.python(`from acme_mcp import AcmeClient
with AcmeClient(url="${server.url}") as client:
    print(client.area24.action_499(id=7)["id"] + 0)`),
  ]);
  expect(printed).toEqual(['7\n', '7\n']);
  expect(server.calls.map(({ name }) => name)).toEqual(['area24_action_499', 'area24_action_499']);
  await sdk.expectFormatted(['acme']);
});
