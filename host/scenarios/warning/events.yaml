format: 1
events:
  - {shell: cargo add serde, expect: {decision: pass, says: [A dependency was added., Check its licence.]}}
