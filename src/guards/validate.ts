import type { JsonObject } from '../protocol/json.js';
import { andThen, type Maybe } from '../runtime/maybe.js';
import type { Guard, Validation } from './call.js';
import { refuse } from './outcome.js';

const MOST_ISSUES = 10;
const LONGEST_TEXT = 300;

export const validate =
  (check: (args: JsonObject) => Maybe<Validation>): Guard =>
  (call, next) =>
    andThen(check(call.args), (checked) => {
      if ('value' in checked) {
        call.input = checked.value;
        return next(call);
      }
      const issues = checked.issues
        .slice(0, MOST_ISSUES)
        .map(({ path, message }) => ({ path: path.slice(0, LONGEST_TEXT), message: message.slice(0, LONGEST_TEXT) }));
      const summary = issues.map(({ path, message }) => (path ? `${path}: ${message}` : message)).join('; ');
      return refuse('INVALID_INPUT', `The arguments are not valid (${summary}).`, { details: { issues } });
    });
