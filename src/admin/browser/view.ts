import type { About } from '../views.js';
import { type Query, queryText } from './api.js';

/** What a view is given. All of its work stops when the operator leaves it. */
export interface Page {
  readonly query: Query;
  readonly codes: About['codes'];
  /** Runs `action`, and shows its failure at the top of the page. */
  attempt(action: () => Promise<void>): Promise<void>;
  /** Attempts `action` now and every few seconds, until `done` says that nothing more can change. */
  poll(action: () => Promise<void>, done?: () => boolean): void;
  /** Shows the view afresh, under a message. */
  reload(message: string): void;
}

export type View = (page: Page) => Node[];

export const href = (view: string, query: Query = {}): string => `#/${view}?${queryText(query)}`.replace(/\?$/, '');
