spec: style/v0.3
name: import-boundary
version: 1.0.0
description: Keeps the domain layer free of imports from the layers around it.

rules:
  - id: domain-stays-pure
    target: file
    paths: ["src/domain/**/*.{ts,tsx}", "!*.test.ts"]
    action: block
    when:
      conditions:
        # Only added lines count, so an old violation does not stand in the way of other edits.
        - field: file.added
          op: regex
          pattern: '\b(from|import|require)[ (]*["''](\.\./|@/)+(ui|infra)[/"'']'
    text: The domain may not import from ui or infra. Declare an interface here, and implement it in the outer layer.
    tests:
      fires:
        - {write: src/domain/order.ts, text: "import { db } from '../infra/db';"}
        - {shell: "echo \"const ui = require('@/ui');\" >> src/domain/cart/total.ts"}
      quiet:
        - {write: src/domain/order.ts, text: "import { Money } from './money';"}
        - {write: src/ui/page.ts, text: "import { db } from '../infra/db';"}
        - {write: src/domain/order.test.ts, text: "import { db } from '../infra/db';"}
        - {edit: src/domain/order.ts, old: "import { db } from '../infra/db';", text: "import { Orders } from './ports';"}
