import { auth, computeScopeUnion, extractWWWAuthenticateParams } from '@modelcontextprotocol/client';
import { AuthError } from '../errors/remote-errors.js';
import { Fault, messageOf } from './fault.js';
import type { ClientOptions } from './options.js';

const authFault = (message: string, cause?: unknown) =>
  new Fault(new AuthError('AUTH_REQUIRED', message, { cause }), 'unsent');

/** A client's bearer token: given, asked for, or kept fresh by the official OAuth flow. */
export class Credentials {
  #renewal: Promise<boolean> | undefined;

  constructor(
    private readonly url: URL,
    private readonly options: ClientOptions,
  ) {}

  async token(): Promise<string | undefined> {
    const { token, authProvider } = this.options;
    let value: string | undefined;
    try {
      if (authProvider) value = (await authProvider.tokens())?.access_token;
      else value = typeof token === 'function' ? await token() : token;
    } catch (cause) {
      throw authFault(`Could not get a token: ${messageOf(cause)}`, cause);
    }
    // A token read from a file often ends in a newline.
    value = value?.trim();
    if (value && /[^ -~]/.test(value)) throw authFault('The token holds a character that a header cannot carry.');
    return value;
  }

  /** Answers the challenge to a request that carried `refused`. Says whether the request is worth sending again. */
  async renew(status: number, challenge: string | undefined, refused: string | undefined): Promise<boolean> {
    const { authProvider } = this.options;
    if (!authProvider || (status !== 401 && status !== 403)) return false;
    const { resourceMetadataUrl, scope, error } = extractWWWAuthenticateParams(
      new Response(null, { headers: { 'www-authenticate': challenge ?? '' } }),
    );
    const stepUp = status === 403;
    if (stepUp && error !== 'insufficient_scope') return false;
    try {
      const tokens = await authProvider.tokens();
      if (tokens?.access_token !== refused) return true;
      // One flow for all the calls that were refused together: a refresh token may work only once.
      this.#renewal ??= auth(authProvider, {
        serverUrl: this.url,
        resourceMetadataUrl,
        scope: stepUp ? computeScopeUnion(tokens?.scope, scope) : scope,
        forceReauthorization: stepUp,
      })
        .then((outcome) => outcome === 'AUTHORIZED')
        .finally(() => {
          this.#renewal = undefined;
        });
      return await this.#renewal;
    } catch (cause) {
      throw authFault(`OAuth authorization failed: ${messageOf(cause)}`, cause);
    }
  }
}
