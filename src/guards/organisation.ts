import type { Config, Organisation } from '../config/types.js';
import type { Maybe } from '../runtime/maybe.js';

export type LookUpOrganisation = (org: string) => Maybe<Organisation | undefined | null>;

/** What the guards know of organisations. One that nobody lists is active and has no features. */
export interface Organisations {
  find(org: string | undefined): Maybe<Organisation | undefined>;
  hasFeature(organisation: Organisation | undefined, feature: string): boolean;
}

export function organisations({ orgs, plans }: Config, lookUp?: LookUpOrganisation): Organisations {
  return {
    find(org) {
      if (org === undefined) return undefined;
      // Database clients return thenables of their own, which must not pass for an organisation.
      return lookUp ? Promise.resolve(lookUp(org)).then((found) => found ?? orgs.get(org)) : orgs.get(org);
    },
    hasFeature(organisation, feature) {
      const planned = organisation?.plan === undefined ? undefined : plans.get(organisation.plan);
      return Boolean(planned?.includes(feature) || organisation?.features?.includes(feature));
    },
  };
}
