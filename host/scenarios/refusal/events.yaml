format: 1
events:
  - {shell: git push --force, expect: {decision: deny, says: Use a lease.}}
  - {shell: cd api && git push --force, expect: {decision: deny, says: Use a lease.}}
  - {shell: git push, expect: {decision: pass, omits: Use a lease.}}
