import { globMatcher, isGlob } from './glob.js';
import { POLICY_DEFAULTS, policySchema } from './policy-schema.js';
import type { Config, Policy, PolicySettings, ResolvedPolicy } from './types.js';

export interface PolicyResolver {
  /** `name` is the exposed name, and `declared` is what `defineTool` said. */
  resolve(name: string, tool: { readOnlyHint: boolean; declared?: PolicySettings }): ResolvedPolicy;
  /** The entries of `tools` that match none of these names. */
  unmatched(names: Iterable<string>): string[];
}

type Layer = readonly [source: string, settings: PolicySettings | undefined];

const BUILT_IN = policySchema.parse({ ...POLICY_DEFAULTS, kind: 'write', scopes: [], identity: {} }) as Policy;
const DERIVED_REPLAY_MS = 10 * 60_000;

export function policyResolver(config: Config): PolicyResolver {
  const globs = [...config.tools]
    .filter(([pattern]) => isGlob(pattern))
    .map(([pattern, settings]) => ({ matches: globMatcher(pattern), layer: [`tools.${pattern}`, settings] as const }));
  const builtInScopes = { read: [config.scopes.read], write: [config.scopes.write] };
  return {
    resolve(name, { readOnlyHint, declared }) {
      const { policy, sources } = merge([
        ['built-in', BUILT_IN],
        ['annotation', readOnlyHint ? { kind: 'read' } : undefined],
        ['defaults', config.defaults],
        ['defineTool', declared],
        ...globs.filter(({ matches }) => matches(name)).map(({ layer }) => layer),
        [`tools.${name}`, config.tools.get(name)],
      ]);
      if (sources.scopes === 'built-in') policy.scopes = builtInScopes[policy.kind];
      if (sources.replayMs === 'built-in' && policy.idempotency === 'derive') policy.replayMs = DERIVED_REPLAY_MS;
      return { policy, sources };
    },
    unmatched(names) {
      const known = new Set(names);
      const all = [...known];
      return [...config.tools.keys()].filter((pattern) =>
        isGlob(pattern) ? !all.some(globMatcher(pattern)) : !known.has(pattern),
      );
    },
  };
}

function merge(layers: readonly Layer[]) {
  const policy: { -readonly [Key in keyof Policy]: Policy[Key] } = { ...BUILT_IN };
  const sources: Partial<Record<keyof Policy, string>> = {};
  for (const [source, settings] of layers) {
    if (!settings) continue;
    Object.assign(policy, settings);
    for (const key of Object.keys(settings)) sources[key as keyof Policy] = source;
    if (policy.timeoutMs <= policy.maxTimeoutMs) continue;
    // The limit that this layer set holds, so that a lower layer's never cuts a call short unseen.
    const [yields, holds] = settings.maxTimeoutMs
      ? (['timeoutMs', 'maxTimeoutMs'] as const)
      : (['maxTimeoutMs', 'timeoutMs'] as const);
    policy[yields] = policy[holds];
    sources[yields] = source;
  }
  return { policy, sources };
}
