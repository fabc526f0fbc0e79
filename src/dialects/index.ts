import { aeris } from './aeris.js';
import { autociso } from './autociso.js';
import { belay } from './belay.js';
import type { Dialect, DialectName } from './dialect.js';
import { revspire } from './revspire.js';

export const DIALECTS: Record<DialectName, Dialect> = { belay, autociso, aeris, revspire };
