format: 1
events:
  - {shell: make test, output: all passed, expect: {decision: pass, omits: Run it alone}}
  - {shell: make test, output: 1 timed out, expect: {decision: pass, says: Run it alone before you change it.}}
  - {shell: make test, output: 2 timed out, expect: {decision: pass, omits: Run it alone}}
