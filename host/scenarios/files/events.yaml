format: 1
events:
  - {write: src/my page.ts, text: "let a: any;\n", expect: {decision: deny, says: Use unknown.}}
  - {write: docs/types.md, text: "let a: any;\n", expect: {decision: pass}}
  - {edit: src/a.ts, old: "let a = 1;", text: "let a: any = 1;", expect: {decision: deny, says: Use unknown.}}
  - {edit: src/b.ts, old: "let b: any = 1;", text: "let b = 1;", expect: {decision: pass}}
  - {read: .env, expect: {decision: deny, says: That file holds secrets.}}
  - {read: src/a.ts, expect: {decision: pass}}
