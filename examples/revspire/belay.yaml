# Follows Revspire's public page "MCP Reliability, Limits, and Error Handling". It is not Revspire's product.
listen: { port: 7423 }
dialect: revspire

auth:
  tokens: # For trying the example only.
    - {
        token: full,
        subject: seller,
        org: acme,
        scopes: [revspire.agentforce.tools.read, revspire.agentforce.tools.write],
      }
    - { token: reader, subject: analyst, org: acme, scopes: [revspire.agentforce.tools.read] }
    - { token: mcp-scopes, subject: agent, org: acme, scopes: [mcp.tools.read, mcp.tools.write] }
    - { token: no-scopes, subject: guest, org: acme, scopes: [] }
scopes:
  read: revspire.agentforce.tools.read
  write: revspire.agentforce.tools.write
  implies: # The page does not name its equivalent scopes.
    mcp.tools.read: [revspire.agentforce.tools.read]
    mcp.tools.write: [revspire.agentforce.tools.write]

defaults:
  rateLimit: 60/min
  timeout: 30s
  idempotency: derive
  replay: 10min
  replayFailures: false
  identity: { viewer_id: subject, org_id: org }
tools:
  search.query_content: { rateLimit: 80/min, timeout: 45s }
  pitch.get_buyer_journey: { timeout: 45s }
  pitch.create_email_draft: { timeout: 45s }
  analytics.fetch_pitch: { timeout: 45s }
  analytics.chat_grounded: { rateLimit: 20/min, timeout: 90s }
  dealroom.create_from_playbook: { rateLimit: 20/min, timeout: 120s }
