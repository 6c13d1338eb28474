# Commit this file. After a clone or a pull, `style sync` puts it in force.
format: 1
id: "1efd82bc1cbb6aa0"
packages:
  - name: "team"
    source: "rules"
    harnesses: ["codex"]
