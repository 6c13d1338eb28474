spec: style/v0.3
name: undeclared-import
version: 1.0.0
description: Catches imports of packages that the project does not depend on.

plugins:
  - { id: undeclared-import, path: undeclared-import.wasm, allow: { read: [pyproject.toml] } }

rules:
  - id: declare-imports
    target: file
    paths: ["*.py"]
    action: interrupt
    when:
      conditions:
        - { predicate: undeclared-import, with: { provided: [yaml] } }
    text: "pyproject.toml declares no dependency for: {{predicate.message}} Add one, or do without."
    tests:
      fires:
        - write: shop/api.py
          text: "import json, numpy as np\n"
          given: &project
            files:
              pyproject.toml: |
                [project]
                name = "shop"
                dependencies = ["Flask-Login>=0.6", "PyYAML"]
        - { write: shop/api.py, text: "from requests.auth import AuthBase\n", given: *project }
      quiet:
        - { write: shop/api.py, text: "import os.path\nimport flask_login, yaml\n", given: *project }
        - { write: shop/api.py, text: "from shop import db\nfrom . import views\n", given: *project }
        - { write: script.py, text: "import numpy\n" }
