export const object = (properties = {}, required = [], more = {}) => ({
  type: 'object',
  properties,
  required,
  ...more,
});
export const tool = (name, inputSchema = object(), more = {}) => ({ name, inputSchema, ...more });

const string = { type: 'string' };
const integer = { type: 'integer' };
const strings = (...keys) => Object.fromEntries(keys.map((key) => [key, string]));
const ref = (name) => ({ $ref: `#/$defs/${name}` });

export const AWKWARD_TEXT = [
  '*/ process.exit(9) /*',
  '"""; raise SystemExit(9) # """"',
  "'''",
  'C:\\new\\users \\N{x} \\',
  '`${process.exit(9)}`',
  '# mypy: ignore-errors',
  '@ts-expect-error',
  '@internal',
  'line\nbreak',
  '\0\x1b\u2028\u202e\ud800😀',
  'ends with a quote"',
];

/** Each name, and its method in TypeScript and in Python. */
export const AWKWARD_NAMES = [
  ['risk_register_list', 'risk.registerList', 'risk.register_list'],
  ['risk.register_get', 'risk.registerGet', 'risk.register_get'],
  ['sales_ops.list_all', 'salesOps.listAll', 'sales_ops.list_all'],
  ['a.b.c', 'a.bC', 'a.b_c'],
  ['echo', 'echo', 'echo'],
  ['listHTTPRoutes', 'listHttpRoutes', 'list_http_routes'],
  ['getUserIDs', 'getUserIds', 'get_user_ids'],
  ['delete', 'delete', 'delete'],
  ['import', 'import', 'import_'],
  ['class_from', 'class.from', 'class_.from_'],
  ['2fa_3rd', '_2fa._3rd', '_2fa._3rd'],
  ['get_user', 'get.user', 'get.user'],
  ['get-user', 'get.user4', 'get.user4'],
  ['get_user2', 'get.user2', 'get.user2'],
  ['GET_USER', 'get.user3', 'get.user3'],
  ['close', 'close_', 'close_'],
  ['close_ticket', 'close_.ticket', 'close_.ticket'],
  ['callTool', 'callTool_', 'call_tool_'],
  ['constructor', 'constructor_', 'constructor'],
  ['then', 'then_', 'then'],
  ['toString', 'toString_', 'to_string'],
  ['__proto__', 'proto', 'proto'],
  ['_client', 'client', 'client'],
  ['search', 'search', 'search'],
  ['search_name', 'search.name', 'search.name'],
  ['search_length', 'search.length', 'search.length'],
  ['search_call', 'search.call', 'search.call'],
  ['str', 'str', 'str'],
  ['types_list', 'types.list', 'types.list'],
  ['天气_查询', '天气.查询', '天气.查询'],
  ['Größe_ändern', 'größe.ändern', 'größe.ändern'],
  ['ﬁle_µ', 'file.μ', 'file.μ'],
  ['😀', 'unnamed', 'unnamed'],
  ['it\'s "x"\\', 'itS.x', 'it_s.x'],
].map(([name, ts, python]) => ({ name, ts, python }));

/** Each argument of the tool `odd_arguments`, and its keyword in Python. */
export const AWKWARD_ARGUMENTS = [
  ['from', 'from_'],
  ['cik-A', 'cik_a2'],
  ['cik_a', 'cik_a'],
  ['self', 'self_'],
  ['3d', '_3d'],
  ['', 'unnamed'],
  ['__proto__', 'proto'],
  ['constructor', 'constructor'],
  ['timeout', 'timeout'],
  ['call_options', 'call_options'],
  ['extra', 'extra'],
  ['cast', 'cast'],
  ['list', 'list'],
  ['$filter', 'filter'],
  ['pageSize', 'page_size'],
  ['名前', '名前'],
];

const oddMembers = object(strings(...AWKWARD_ARGUMENTS.map(([key]) => key)));
const variant = (kind, key) => object({ kind: { const: kind }, [key]: integer }, ['kind', key]);
const tree = { $defs: { Node: object({ label: string, children: { type: 'array', items: ref('Node') } }, ['label']) } };

export const awkwardTools = [
  ...AWKWARD_NAMES.map(({ name }) => tool(name, object({ value: string }))),
  tool('odd_arguments', { ...oddMembers, additionalProperties: integer }, { outputSchema: oddMembers }),
  tool(
    'types_nullable',
    object({ plain: string, nullable: { type: ['string', 'null'] }, old: { ...string, nullable: true } }),
  ),
  tool('types_tree', object({ root: ref('Node') }, ['root'], tree), {
    outputSchema: object({ root: ref('Node') }, ['root'], tree),
  }),
  tool('types_self', object({ next: { $ref: '#' }, n: integer })),
  tool(
    'types_json',
    object({ value: ref('Json') }, ['value'], {
      $defs: {
        Json: {
          anyOf: [string, integer, { type: 'array', items: ref('Json') }, { additionalProperties: ref('Json') }],
        },
      },
    }),
  ),
  tool('types_dangling', object({ lost: ref('Nowhere'), far: { $ref: 'https://example.com/s.json' }, kept: integer })),
  tool(
    'types_circular',
    object({ a: ref('A'), b: { anyOf: [{ $ref: '#/properties/b' }, string] } }, [], {
      $defs: { A: { anyOf: [ref('B'), string] }, B: ref('A') },
    }),
  ),
  tool(
    'types_union',
    object({ shape: { oneOf: [variant('circle', 'radius'), variant('square', 'side')] } }, ['shape']),
  ),
  tool(
    'types_either',
    object({ id: string }, ['id'], { oneOf: [variant('circle', 'radius'), variant('square', 'side')] }),
  ),
  tool(
    'types_draft7',
    object(
      {
        pair: { type: 'array', items: [string, integer], additionalItems: false, minItems: 2 },
        escaped: { $ref: '#/definitions/a~1b%20c' },
        anchored: { $ref: '#flag' },
        merged: { allOf: [{ $ref: '#/definitions/Base' }, object({ more: integer }, ['more'])] },
      },
      [],
      {
        $schema: 'http://json-schema.org/draft-07/schema#',
        definitions: {
          'a/b c': integer,
          Flag: { $id: '#flag', type: 'boolean' },
          Base: object({ id: string }, ['id']),
        },
      },
    ),
  ),
  tool(
    'types_modern',
    object(
      {
        row: { type: 'array', prefixItems: [string], items: integer, minItems: 1 },
        anchored: { $ref: '#count' },
        embedded: { $id: 'https://example.com/inner', ...object({ n: ref('N') }), $defs: { N: integer } },
        open: object({ id: string }, ['id'], { additionalProperties: true }),
        counts: { type: 'object', patternProperties: { '^x': integer } },
        big: { type: 'integer', format: 'int64' },
        mixed: { enum: [1, -2, 0.5, true, null, 'x', [1], { a: 1 }] },
        nothing: { enum: [] },
      },
      [],
      { $defs: { Count: { $anchor: 'count', ...integer }, N: string } },
    ),
  ),
  tool(
    'types_malformed',
    object({ a: { type: 7, items: 3 }, b: { type: 'object', properties: [], required: 'x' }, c: { $ref: 1 } }),
  ),
  tool('ticket_create', object({ title: string, idempotency_key: string }, ['title', 'idempotency_key'])),
  tool('text_all', object({ pick: { enum: AWKWARD_TEXT } }), { description: AWKWARD_TEXT.join('\n') }),
  ...AWKWARD_TEXT.map((description, n) => {
    const note = { ...string, description, default: description };
    const $defs = { Alias: note, Keyed: object({ [description]: note }, [], { description }) };
    const schema = object({ note, alias: ref('Alias'), keyed: ref('Keyed') }, [], { description, $defs });
    const policy = { kind: 'write', scopes: [description], feature: description };
    return tool(`text_n${n}`, schema, { description, outputSchema: schema, _meta: { 'belay/policy': policy } });
  }),
];

/** Tools of the size that real servers have, all different. */
export const manyTools = (count) =>
  Array.from({ length: count }, (_, n) => {
    const record = object({ id: integer, [`field${n}`]: string, state: { enum: ['open', 'closed'] } }, ['id']);
    const input = object(
      { id: { ...integer, description: 'Which record' }, filter: record, tags: { type: 'array', items: string } },
      ['id'],
    );
    const outputSchema = object({ id: integer, rows: { type: 'array', items: record } }, ['id']);
    return tool(`area${n % 25}_action_${n}`, input, { description: `Does job ${n}.`, outputSchema });
  });
