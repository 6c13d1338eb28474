format: 1
events:
  - {event: session.start, expect: {decision: pass, says: Read the contributing guide.}}
