spec: style/v0.3
name: guidance-by-path
version: 1.0.0
description: Gives the model a folder's conventions the first time that it works there.

defaults:
  # Say it again once compaction has dropped it.
  reinject_on_compact: true

rules:
  - id: migrations
    target: file
    paths: ["db/migrations/"]
    # A read counts too, by the harness's own tool or by cat, sed or grep, so the text comes before the first edit.
    access: [read, write]
    text: Never change a migration that has been merged. Add a new one, with a way back.
    tests:
      fires:
        - {read: db/migrations/001_users.sql}
        - {shell: cd db && cat migrations/001_users.sql}
        - {write: db/migrations/002_orders.sql, text: "CREATE TABLE orders ();"}
      quiet:
        - {read: db/seed.sql}

  - id: components
    target: file
    paths: ["web/**/*.tsx", "!*.stories.tsx"]
    access: [read, write]
    text: Components take colours and spacing from web/theme.ts, and every control has a label.
    tests:
      fires:
        - {read: web/cart/Total.tsx}
      quiet:
        - {read: web/cart/Total.stories.tsx}
