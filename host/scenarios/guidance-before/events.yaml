format: 1
events:
  - {shell: make, expect: {decision: pass, says: The first build is slow.}}
  - {shell: make, expect: {decision: pass, omits: The first build is slow.}}
