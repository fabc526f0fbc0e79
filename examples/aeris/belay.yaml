# Follows Aeris's public page "MCP error reference". It is not Aeris's product.
listen: { port: 7422 }
dialect: aeris

auth:
  tokens: # For trying the example only.
    - { token: full, subject: owner, org: acme, scopes: [tools:read, tools:write] }
    - { token: reader, subject: analyst, org: acme, scopes: [tools:read] }
    - { token: view-as, subject: support, org: acme, scopes: [tools:read, tools:write], readOnly: true }
    - { token: starter, subject: owner, org: small, scopes: [tools:read, tools:write] }
    - { token: expired, subject: owner, org: acme, scopes: [tools:read], expires: "2020-01-01T00:00:00Z" }

plans: { starter: [], growth: [forecasts] }
orgs:
  acme: { plan: growth }
  small: { plan: starter }

# The page names both rates and the time limit, but gives no figures.
limits:
  - { rate: 20/1s, per: caller }
  - { rate: 30/1s, per: org }
defaults: { rateLimit: off, idempotency: required, timeout: 10s }
tools:
  read_forecast: { feature: forecasts }
