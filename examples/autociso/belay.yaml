# Follows AutoCISO's public page "MCP Errors and Retries". It is not AutoCISO's product.
listen: { port: 7421 }
dialect: autociso

auth:
  tokens: # For trying the example only.
    - { token: full, subject: owner, org: acme, scopes: [mcp:read, mcp:write] }
    - { token: reader, subject: owner, org: acme, scopes: [mcp:read] }
    - { token: no-scopes, subject: guest, org: acme, scopes: [] }
    - { token: starter, subject: owner, org: small, scopes: [mcp:read, mcp:write] }
    - { token: suspended, subject: owner, org: unpaid, scopes: [mcp:read, mcp:write] }
scopes: { read: mcp:read, write: mcp:write }

plans: { starter: [], business: [privacy_operations] }
orgs:
  acme: { plan: business }
  small: { plan: starter, writes: false }
  unpaid: { plan: business, suspended: true }

# A limit across all tools is an HTTP 429, and a tool's own is in-band. The page gives only employee_resolve's figure.
limits:
  - { rate: 300/min, per: token }
defaults: { rateLimit: off, idempotency: off, maxResult: 262144 }
tools:
  employee_resolve: { rateLimit: { rate: 30/h, per: token } }
  iso_audit_simulate: { rateLimit: { rate: 5/h, per: org } }
  "privacy_*": { feature: privacy_operations }
