import { randomBytes, timingSafeEqual } from 'node:crypto';
import type { Config } from '../config/types.js';
import type { HttpRequest } from '../edge/http-types.js';
import { sha256 } from '../runtime/sha256.js';

/** Decides who is an operator. It reads the config each time, so a reload revokes a credential at once. */
export class AdminCredential {
  readonly #random = randomBytes(32).toString('base64url');

  constructor(
    readonly config: () => Config,
    readonly authenticated: () => boolean,
  ) {}

  /** The credential made at start. It counts only while none is configured and callers are anonymous. */
  get generated(): string | undefined {
    return this.config().admin.sha256 || this.authenticated() ? undefined : this.#random;
  }

  get exists(): boolean {
    return this.#digest() !== undefined;
  }

  admits({ headers: { authorization } }: HttpRequest): boolean {
    const token = /^Bearer +(\S+)$/i.exec(String(authorization))?.[1];
    const expected = this.#digest();
    if (token === undefined || expected === undefined) return false;
    return timingSafeEqual(Buffer.from(sha256(token), 'hex'), Buffer.from(expected, 'hex'));
  }

  #digest(): string | undefined {
    return this.generated ? sha256(this.generated) : this.config().admin.sha256;
  }
}
