format: 1
events:
  - {shell: make deploy, expect: {decision: ask, says: This goes to production.}}
  - {shell: make test, expect: {decision: pass}}
