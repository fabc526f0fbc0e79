import { ExactNumber, isObject } from '../../protocol/json.js';
import { lookUp, tryJson } from '../fields.js';
import { BOUNDS, GRPC_STATUSES, PATTERNS } from './rules.js';
import { parseWait } from './wait.js';

const plain = (field: string): string =>
  field
    .slice(0, 64)
    .toLowerCase()
    .replace(/[^a-z0-9]/g, '');

/** The two ends of a long text: a message leads with its cause, and a traceback ends with it. */
const ends = (text: string): string =>
  text.length > BOUNDS.head + BOUNDS.tail ? `${text.slice(0, BOUNDS.head)}\n${text.slice(-BOUNDS.tail)}` : text;

/** What a failure says about itself, gathered from wherever its server put it. The first of each kind counts. */
export class Signals {
  /** Identifiers, such as `rate_limited` or `ThrottlingException`. */
  readonly names: string[] = [];
  readonly texts: string[] = [];
  status?: number;
  rpcCode?: number;
  retryable?: boolean;
  requestId?: string;
  waitMs?: number;
  /** When a rate limit's window ends. Servers send it with every answer, so alone it is no reason to wait. */
  resetMs?: number;
  #budget = BOUNDS.values;

  constructor(readonly now: number) {}

  get prose(): string {
    return ends(this.texts.join('\n'));
  }

  readHeaders(headers: Readonly<Record<string, string>>): void {
    // The most exact first: `Retry-After-Ms` comes beside a rounded `Retry-After`.
    const names = Object.keys(headers).sort((a, b) => Number(b.endsWith('-ms')) - Number(a.endsWith('-ms')));
    for (const name of names) this.#readAdvice(plain(name), headers[name] ?? '');
    this.#readAdvice('reset', PATTERNS.rateLimitReset.exec(headers.ratelimit ?? '')?.[1] ?? '');
    const awsType = headers['x-amzn-errortype']?.split(':', 1)[0];
    if (awsType) this.names.push(awsType);
  }

  read(value: unknown, field = '', depth = 0): void {
    if (depth > BOUNDS.depth || this.#budget-- <= 0 || PATTERNS.echoField.test(field)) return;
    if (Array.isArray(value)) {
      for (const item of value.slice(0, BOUNDS.values)) this.read(item, field, depth + 1);
    } else if (isObject(value)) {
      if (typeof value.code === 'number' && Array.isArray(value.details))
        this.status ??= lookUp(GRPC_STATUSES, value.code);
      for (const key of Object.keys(value).slice(0, BOUNDS.values)) this.read(value[key], plain(key), depth + 1);
    } else if (value !== null && value !== undefined) {
      const text = value instanceof ExactNumber ? value.text : String(value);
      if (!this.#readField(field, text) && typeof value === 'string' && PATTERNS.textField.test(field)) {
        this.#readText(text, depth);
      }
    }
  }

  /** Returns whether the value was a code of some kind, as opposed to words. */
  #readField(field: string, value: string): boolean {
    if (value.length > 200) return false;
    this.#readAdvice(field, value);
    if (/^(?:true|false)$/i.test(value)) return true;
    if (/^-?\d+$/.test(value)) {
      if (!PATTERNS.statusField.test(field)) return true;
      const number = Number(value);
      if (number >= 400 && number <= 599) this.status ??= number;
      if (number < 0) this.rpcCode ??= number;
      return true;
    }
    const named =
      PATTERNS.nameField.test(field) || (PATTERNS.classField.test(field) && /(?:Error|Exception)$/.test(value));
    const name = named && !/\s/.test(value) ? PATTERNS.lastName.exec(value)?.[1] : undefined;
    if (name) this.names.push(name);
    return name !== undefined;
  }

  #readAdvice(field: string, value: string): void {
    const wait = PATTERNS.waitField.exec(field);
    if (wait) this.waitMs ??= parseWait(value, this.now, wait[1]);
    const reset = PATTERNS.resetField.exec(field);
    if (reset) this.resetMs ??= parseWait(value, this.now, reset[1]);
    if (PATTERNS.flagField.test(field) && /^(?:true|false)$/i.test(value)) this.retryable ??= value.length === 4;
    if (PATTERNS.requestIdField.test(field)) this.requestId ??= value;
  }

  /** A text is often another API's JSON, whole or after a few words. */
  #readText(text: string, depth: number): void {
    const start = text.indexOf('{');
    const end = text.lastIndexOf('}') + 1;
    const fits = start >= 0 && text.length <= BOUNDS.json;
    const whole = fits ? tryJson(text) : undefined;
    const inner = fits && whole === undefined ? tryJson(text.slice(start, end)) : undefined;
    if (whole === undefined) {
      const words = ends(inner === undefined ? text : `${text.slice(0, start)}\n${text.slice(end)}`).trim();
      if (words) this.texts.push(words);
      for (const [, field = '', quoted, bare] of words.matchAll(PATTERNS.printedField)) {
        if (this.#budget-- <= 0) break;
        if (!PATTERNS.echoField.test(plain(field))) this.#readField(plain(field), quoted ?? bare ?? '');
      }
    }
    this.read(whole ?? inner, '', depth + 1);
  }
}
