format: 1
events:
  - {shell: npm publish, expect: {decision: deny, says: Check the version first.}}
  - {shell: npm publish, expect: {decision: pass, omits: Check the version first.}}
