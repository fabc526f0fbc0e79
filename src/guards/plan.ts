import type { Guard } from './call.js';
import type { Organisations } from './organisation.js';
import { refuse } from './outcome.js';

export const plan =
  (feature: string, organisations: Organisations): Guard =>
  (call, next) =>
    organisations.hasFeature(call.organisation, feature)
      ? next(call)
      : refuse('ENTITLEMENT_LOCKED', `The organisation's plan does not include ${feature}.`, { details: { feature } });
