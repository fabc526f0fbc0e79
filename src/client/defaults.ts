/** The Python runtime has the same table in `defaults.json`; a test holds the two together. */
export const DEFAULTS = {
  maxAttempts: 3,
  retryDelayMs: 250,
  maxRetryWaitMs: 10_000,
  /** In credits. A call earns one, so a long outage adds one retry to every ten calls. */
  retryBudget: 750,
  retryCost: 10,
  timeoutMs: 300_000,
  maxTimeoutMs: 3_600_000,
  /** Lets the server's own timeout, which knows more, arrive first. */
  timeoutMarginMs: 5_000,
  connectTimeoutMs: 30_000,
  /** Some stdio servers never answer a method that they do not know. */
  silentProbeMs: 10_000,
  /** How long each polite step of closing may take. */
  closeStepMs: 2_000,
  toolListTtlMs: 300_000,
  refusedListTtlMs: 2_000,
  maxListPages: 1_000,
  maxRedirects: 5,
  /** The longest unclosed event that is tried before its stream ends. Each try reads all of it. */
  maxUnclosedEvent: 1_048_576,
} as const;
