import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { generateSdk } from '../../dist/codegen/generate.js';
import { Output } from '../../dist/codegen/output.js';
import { awkwardTools, object, tool } from './awkward-tools.js';
import { project } from './support.js';

const seed = Number(process.env.SEED ?? 1);
const generate = (tools, lang) => generateSdk(tools, { lang, name: 'Acme', package: 'acme' });
const size = ({ files }) => [...files.values()].join('').length;
const ref = (name) => ({ $ref: `#/$defs/${name}` });
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

/** Both SDKs of `tools` must compile, and so must a program that uses each. */
async function check(tools, { ts = '', python = '' } = {}) {
  const sdk = project();
  for (const lang of ['ts', 'python']) new Output(join(sdk.cwd, lang), generate(tools, lang)).write();
  sdk.write(
    'python/main.py',
    `from acme import AcmeClient\n\ndef use(client: AcmeClient) -> None:\n    pass\n${python}`,
  );
  await Promise.all([
    sdk.typescript(`import { AcmeClient } from './ts/index.js';
      const client = new AcmeClient({ url: 'http://127.0.0.1/mcp' });
      export function use() { ${ts} }`),
    sdk.mypy('python/main.py').then(() => sdk.runPython('python/main.py')),
  ]);
}

test.each(['ts', 'python'])('the %s output is the same for any order of the list', async (lang) => {
  const tools = [...awkwardTools, tool('echo', object(), { description: 'Listed twice' })];
  const expected = generate(tools, lang);
  expect(expected.warnings).toContain('"echo" is listed more than once; one description was used.');
  const orders = fc.shuffledSubarray(tools, { minLength: tools.length });
  for (const order of await fc.sample(orders, { seed, numRuns: 5 })) expect(generate(order, lang)).toEqual(expected);
});

const key = fc.constantFrom('a', 'b', 'from', 'list', 'c-d', 'Any', 'é');
const scalar = fc.oneof(fc.string({ unit: 'grapheme', maxLength: 4 }), fc.integer(), fc.boolean(), fc.constant(null));
const typeOf = (value) => (value === null ? 'null' : typeof value === 'number' ? 'integer' : typeof value);

const ajv = new Ajv2020({ strict: false });

/** Schemas, each with a value that was built to fit it. */
const { example } = fc.letrec((tie) => ({
  example: fc.oneof(
    { maxDepth: 4, depthSize: 'large' },
    tie('leaf'),
    tie('array'),
    tie('record'),
    tie('union'),
    tie('merged'),
  ),
  leaf: scalar.chain((value) =>
    fc
      .constantFrom(
        { type: typeOf(value) },
        { const: value },
        { enum: ['other', value] },
        { type: [typeOf(value), 'array'] },
        {},
      )
      .map((schema) => ({ schema, value })),
  ),
  array: tie('example').chain(({ schema, value }) =>
    fc.constantFrom(
      { schema: { type: 'array', items: schema }, value: [value] },
      { schema: { type: 'array', prefixItems: [schema, { type: 'string' }] }, value: [value] },
      { schema: { type: 'object', additionalProperties: schema }, value: { k: value } },
      { schema: { allOf: [schema], description: 'Wrapped' }, value },
    ),
  ),
  record: fc.dictionary(key, fc.tuple(tie('example'), fc.boolean()), { minKeys: 1, maxKeys: 3 }).map((members) => {
    const pick = (part) => Object.fromEntries(Object.entries(members).map(([name, [each]]) => [name, each[part]]));
    return {
      schema: object(
        pick('schema'),
        Object.keys(members).filter((name) => members[name][1]),
      ),
      value: pick('value'),
    };
  }),
  union: fc
    .tuple(tie('example'), tie('example'))
    .map(([a, b]) => ({ schema: { anyOf: [a.schema, b.schema] }, value: b.value })),
  merged: fc
    .tuple(tie('record'), tie('record'), tie('record'))
    // Otherwise the value might fit only `c`, by members that it does not mention, which the types refuse on purpose.
    .filter(([a, b]) => Object.keys(b.value).every((name) => !(name in a.value) || typeof a.value[name] !== 'object'))
    .filter(([a, b]) => ajv.validate(a.schema, { ...a.value, ...b.value }))
    .chain(([a, b, c]) =>
      fc
        .constantFrom(
          { allOf: [a.schema, b.schema] },
          { ...a.schema, anyOf: [c.schema, b.schema] },
          { allOf: [{ anyOf: [c.schema, a.schema] }, { anyOf: [c.schema, b.schema] }] },
        )
        .map((schema) => ({ schema, value: { ...a.value, ...b.value } })),
    ),
}));

const pythonLiteral = (value) =>
  JSON.stringify(value).replace(
    /"(?:[^"\\]|\\.)*"|\w+/g,
    (token) => ({ true: 'True', false: 'False', null: 'None' })[token] ?? token,
  );

test('a value that a validator accepts also type-checks', async () => {
  const cases = (await fc.sample(example, { seed, numRuns: 150 })).filter(({ schema, value }) =>
    ajv.validate(schema, value),
  );
  expect(cases.length).toBeGreaterThan(100);
  const tools = cases.map(({ schema }, n) =>
    tool(`t${n}`, n % 2 ? object({ x: schema }) : object({ x: ref('X') }, [], { $defs: { X: schema } })),
  );
  await check(JSON.parse(JSON.stringify(tools)), {
    ts: cases.map(({ value }, n) => `client.t${n}({ x: ${JSON.stringify(value)} });`).join('\n'),
    python: cases.map(({ value }, n) => `    client.t${n}(x=${pythonLiteral(value)})`).join('\n'),
  });
});

test('any names, text and tangle of references give SDKs that compile and load', async () => {
  const piece = fc.constantFrom(
    ...'_-. /$1aAİßǅªⅨ²\u0301\u200d',
    'class',
    'close',
    'self',
    'list',
    'None',
    'Args',
    'name',
  );
  const name = fc.oneof(fc.string({ unit: piece, maxLength: 4 }), fc.string({ unit: 'binary', maxLength: 4 }));
  const description = fc.string({ unit: fc.constantFrom(...'"\'\\*/@#\n\r `{x') });
  const { schema } = fc.letrec((tie) => ({
    schema: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(true, false, { $ref: '#' }, { $ref: '#/properties/x' }, ...['A', 'B', 'C'].map(ref)),
      fc.record({ enum: fc.array(fc.oneof(name, fc.jsonValue({ maxDepth: 1 })), { maxLength: 3 }), description }),
      fc.record({ properties: fc.dictionary(name, tie('schema'), { maxKeys: 3 }), title: name, description }),
      fc.dictionary(
        fc.constantFrom('anyOf', 'oneOf', 'allOf', 'prefixItems'),
        fc.array(tie('schema'), { maxLength: 3 }),
        { maxKeys: 2 },
      ),
      fc.dictionary(fc.constantFrom('items', 'additionalProperties', 'nullable', 'type'), tie('schema'), {
        maxKeys: 2,
      }),
    ),
  }));
  const root = fc.record({
    type: fc.constant('object'),
    properties: fc.dictionary(fc.oneof(name, fc.constant('x')), schema, { maxKeys: 4 }),
    $defs: fc.record({ A: schema, B: schema, C: schema }),
  });
  const tools = await fc.sample(fc.record({ name, description, inputSchema: root, outputSchema: root }), {
    seed,
    numRuns: 150,
  });
  await check(JSON.parse(JSON.stringify(tools)));
});

const definitions = (count, define) =>
  object({ x: ref(0) }, [], { $defs: { ...times(count, define), [count]: object({ end: { type: 'string' } }) } });
const nested = (count, wrap) => object({ x: times(count, (n) => n).reduce(wrap, { type: 'string' }) });
const wide = (count) => object(Object.fromEntries(times(count, (n) => [`member${n}`, { type: 'string' }])));

const GROWING = {
  'shared references': (n) => definitions(n, (at) => object({ left: ref(at + 1), right: ref(at + 1) })),
  'shared unions': (n) => definitions(n, (at) => ({ anyOf: [ref(at + 1), { type: 'array', items: ref(at + 1) }] })),
  'shared merges': (n) =>
    definitions(n, (at) => ({ allOf: [ref(at + 1), ref(at + 1)], properties: { [`p${at}`]: ref(at + 1) } })),
  'nested objects': (n) => nested(n, (inner) => object({ inner })),
  'nested arrays': (n) => nested(n, (items) => ({ type: 'array', items })),
  'many variants of a wide object': (n) => ({ ...wide(n), oneOf: times(n, (at) => object({ kind: { const: at } })) }),
};

test.each(Object.keys(GROWING))('output grows no faster than a schema of %s', (kind) => {
  const [small, large] = [1000, 4000].map((count) => generate([tool('a', GROWING[kind](count))], 'ts'));
  expect(size(large) / size(small)).toBeLessThan(4.6);
});

test('deep and heavily shared schemas compile, and only those past a limit are warned of', async () => {
  const tools = Object.entries(GROWING).map(([kind, make]) => tool(kind, make(60)));
  expect(generate(tools, 'ts').warnings).toEqual([
    '"nested arrays": a type nests more than 32 deep, so that part is untyped.',
    '"shared unions": a type nests more than 32 deep, so that part is untyped.',
  ]);
  expect(generate([tool('a', GROWING['shared merges'](1000))], 'ts').warnings).toEqual([
    expect.stringMatching(/64 times/),
  ]);
  await check(tools);
});
