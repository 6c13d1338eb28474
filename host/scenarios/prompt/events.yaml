format: 1
events:
  - {prompt: Log in and my password is below, expect: {decision: deny, says: Do not paste passwords.}}
  - {prompt: Fix the typo, expect: {decision: pass, omits: Follow the release checklist.}}
  - {prompt: Release 2.0, expect: {decision: pass, says: Follow the release checklist.}}
