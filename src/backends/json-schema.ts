import { Ajv, type ErrorObject, type Options, type ValidateFunction } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import type { Issue, Validation } from '../guards/call.js';
import { canonical } from '../protocol/canonical.js';
import type { JsonObject } from '../protocol/json.js';
import { withDoubles } from '../protocol/numbers.js';

const OPTIONS: Options = {
  strict: false,
  logger: false,
  meta: false,
  validateSchema: false,
  allErrors: true,
  ownProperties: true,
  multipleOfPrecision: 7,
};

/**
 * Compiles a schema under the draft that it names, or throws. Formats are checked only where asked: they are
 * annotations by default, and an upstream may accept more spellings of one than we would.
 */
export function compileSchema(schema: JsonObject, { checkFormats = false } = {}): (value: unknown) => Validation {
  const { $schema, $async, ...rules } = withDoubles(schema);
  const draft = /draft-0\d/.test(`${$schema}`) ? Ajv : /2019-09/.test(`${$schema}`) ? Ajv2019 : Ajv2020;
  const ajv = new draft({ ...OPTIONS, validateFormats: checkFormats });
  if (checkFormats) formats.default(ajv);
  // Ajv's own compares every pair of items. Items with rounded numbers may differ unseen, so they pass.
  ajv.removeKeyword('uniqueItems').addKeyword({
    keyword: 'uniqueItems',
    type: 'array',
    error: { message: 'must not have duplicate items' },
    errors: false,
    validate(unique: unknown, items: unknown[]) {
      const safe = items.map(canonical).filter((item) => !/\d{16}|e\+/.test(item));
      return !unique || new Set(safe).size === safe.length;
    },
  });
  const isValid: ValidateFunction = ajv.compile(rules);
  return (value) => (isValid(withDoubles(value)) ? { value } : { issues: (isValid.errors ?? []).map(toIssue) });
}

function toIssue({ instancePath, message = 'is not valid', params }: ErrorObject): Issue {
  const member = params.missingProperty ?? params.additionalProperty ?? params.unevaluatedProperty;
  const path = `${instancePath}${member === undefined ? '' : `/${member}`}`.slice(1).replaceAll('/', '.');
  if (params.missingProperty !== undefined) return { path, message: 'is required' };
  if (member !== undefined) return { path, message: 'is not allowed' };
  return { path, message: params.allowedValues ? `must be one of ${JSON.stringify(params.allowedValues)}` : message };
}
