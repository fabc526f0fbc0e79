import { andThen } from '../runtime/maybe.js';
import type { Guard } from './call.js';
import type { Organisations } from './organisation.js';
import { refuse } from './outcome.js';

/** Looks the caller's organisation up, for the later guards too, and refuses a suspended one. */
export const suspension =
  (organisations: Organisations): Guard =>
  (call, next) =>
    andThen(organisations.find(call.caller.org), (organisation) => {
      call.organisation = organisation;
      return organisation?.suspended ? refuse('ORG_SUSPENDED') : next(call);
    });
