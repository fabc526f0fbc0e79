import { expect, test } from 'vitest';
import { application } from '../docs/support.js';

const SOURCE = `
import { type } from 'arktype';
import { createBelay, defineTool } from 'mcp-belay';
import * as v from 'valibot';
import { z } from 'zod';

type Equal<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
type Parsed = { title: string; count: number };
const holds = <_ extends true>() => 'done';

const tools = [
  defineTool({
    name: 'zod',
    input: z.object({ title: z.string(), count: z.number().default(1) }),
    run: (args) => holds<Equal<typeof args, Parsed>>(),
  }),
  defineTool({
    name: 'valibot',
    input: v.object({ title: v.string(), count: v.optional(v.number(), 1) }),
    run: (args) => holds<Equal<typeof args, Parsed>>(),
  }),
  defineTool({
    name: 'arktype',
    input: type({ title: 'string', count: 'number = 1' }),
    run: (args) => holds<Equal<typeof args, Parsed>>(),
  }),
  defineTool({
    name: 'json',
    input: { type: 'object' },
    run: (args) => holds<Equal<typeof args, Record<string, unknown>>>(),
  }),
];
await createBelay({ defaults: { rateLimit: '5/min' } }, { tools });

// @ts-expect-error The output schema wants a number.
defineTool({ name: 'output', output: z.object({ id: z.number() }), run: () => ({ id: 'x' }) });
// @ts-expect-error There is no such kind.
defineTool({ name: 'kind', kind: 'delete', run() {} });
// @ts-expect-error There is no such setting.
await createBelay({ limts: [] });
`;

test("`run`'s argument and result take their types from the schemas", async () => {
  const { typeCheck } = application();
  await typeCheck(SOURCE);
  await expect(typeCheck(SOURCE.replace('count: number }', 'count: string }'))).rejects.toThrow(
    /(does not satisfy.*){3}/s,
  );
});
