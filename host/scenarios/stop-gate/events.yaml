format: 1
events:
  - {stop: true, expect: {decision: pass}}
  - {shell: git commit -m fix, expect: {decision: pass}}
  - {stop: true, expect: {decision: deny, says: Update the changelog.}}
  - {stop: true, expect: {decision: pass, omits: Update the changelog.}}
