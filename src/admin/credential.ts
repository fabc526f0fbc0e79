import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { Config } from '../config/types.js';
import type { HttpRequest } from '../edge/http-types.js';

const sha256 = (text: string): Buffer => createHash('sha256').update(text).digest();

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
    return token !== undefined && expected !== undefined && timingSafeEqual(sha256(token), expected);
  }

  #digest(): Buffer | undefined {
    const configured = this.config().admin.sha256;
    if (configured) return Buffer.from(configured, 'hex');
    return this.generated === undefined ? undefined : sha256(this.generated);
  }
}
