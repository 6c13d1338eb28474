format: 1
events:
  - {mcp: db/run_query, input: {sql: DROP TABLE users}, expect: {decision: deny, says: Write a migration.}}
  - {mcp: db/run_query, input: {sql: SELECT 1}, expect: {decision: pass}}
  - {mcp: docs/run_query, input: {sql: DROP TABLE users}, expect: {decision: pass}}
