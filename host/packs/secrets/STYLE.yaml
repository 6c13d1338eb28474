spec: style/v0.3
name: secrets
version: 1.0.0
description: Keeps secret files out of the model's context, and credentials out of the code.
defaults:
  action: block

rules:
  - id: read-env-file
    target: file
    access: read
    paths:
      - "//**/{.env,.env.*,.dev.vars}"
      - "//**/{secret,secrets,prod,production}.env"
      - "!//**/.env*.{example,sample,template,tmpl,dist,defaults,schema,ts}"
      # A folder of that name is a Python environment.
      - "!//**/.env/"
    text: Env files hold secrets. Read .env.example for the names, let the program load the file, or ask the user.
    tests:
      fires:
        - {read: .env}
        - {read: api/.env.production}
        - {shell: grep KEY .env.local}
        - {shell: cd api && source ../.env}
        - {shell: base64 < .env}
        - {shell: cp .env /tmp/copy}
        - {shell: "cat .env*", given: {files: {.env: A=1}}}
      quiet:
        - {read: .env.example}
        - {read: .env.local.sample}
        - {read: src/env.ts}
        - {shell: cp .env.example .env}
        - {shell: echo DEBUG=1 >> .env}
        - {shell: node --env-file=.env app.js}
        - {shell: source .env/bin/activate}
        - {shell: grep -rn TODO ., given: {files: {.env: A=1}}}

  - id: read-private-key
    target: file
    access: read
    paths:
      - "//**/*.pem"
      - "!//**/{ca,ca[-_.]*,*[-_.]ca,*{cert,chain,bundle,crt,csr}*}.pem"
      - "//**/*{key,priv}*.pem"
      - "//**/*.{key,p12,pfx,jks,ppk}"
      - "//**/id_{rsa,dsa,ecdsa,ed25519}{,_*}"
      - "~/.ssh/*"
      - "~/.gnupg/{private-keys-v1.d,secring.gpg}"
      - "!~/.ssh/{config,config.d,known_hosts*,authorized_keys,allowed_signers}"
      - "!//**/{*.pub,*{public,pubkey}*.{pem,key}}"
    text: That is a private key. Pass its path to the tool that needs it, or read the public half.
    tests:
      fires:
        - {shell: cat ~/.ssh/id_rsa}
        - {shell: head -3 "$HOME/.ssh/work"}
        - {read: deploy/id_ed25519}
        - {read: certs/server.key}
        - {read: certs/server.pem}
        - {read: certs/ca-key.pem}
      quiet:
        - {shell: cat ~/.ssh/id_rsa.pub}
        - {shell: cat ~/.ssh/config ~/.ssh/known_hosts}
        - {shell: ssh -i ~/.ssh/id_rsa build uptime}
        - {read: certs/fullchain.pem}
        - {read: certs/public-key.pem}
        - {read: src/key.rs}

  - id: read-credentials
    target: file
    access: read
    paths:
      - "~/{.git-credentials,.my.cnf,.netrc,.npmrc,.pgpass,.pypirc,.vault-token}"
      - "~/.{cargo,gem,terraform.d}/credentials*"
      - "~/.aws/*"
      - "!~/.aws/config"
      - "~/.azure/{accessTokens.json,msal_token_cache.*}"
      - "~/.config/gcloud/{*credentials*,access_tokens.db}"
      - "~/{.config/gh/hosts.yml,.docker/config.json,.kube/config}"
      - "~/{.claude/.credentials.json,.codex/auth.json}"
      - "//**/{credentials,client_secret*,service[-_]account,service[-_]account[-_]key,serviceAccountKey}.json"
      - "//etc/shadow"
    text: That file holds credentials. Use the tool's own status command, such as gh auth status, or ask the user.
    tests:
      fires:
        - {shell: cat ~/.aws/credentials}
        - {shell: grep token ~/.npmrc}
        - {shell: jq .auths ~/.docker/config.json}
        - {read: config/service-account.json}
      quiet:
        - {shell: cat ~/.aws/config}
        - {shell: kubectl --kubeconfig ~/.kube/config get pods}
        - {read: .npmrc}
        - {read: src/credentials.ts}

  - id: publish-secret-file
    target: tool
    tool: shell
    when:
      conditions:
        - any:
            - command: git add
              operand: &secret-file '(^|[/@])(\.env(\.(\w+\.)?local|\.prod|\.production)?|id_(rsa|dsa|ecdsa|ed25519))$'
            - command: curl
              values: {"-d|--data|--data-binary|-F|--form|-T|--upload-file": *secret-file}
    text: That file holds secrets and must stay on this machine. Share an example file with placeholders.
    tests:
      fires:
        - git add -f .env
        - git add src api/.env.local
        - curl -F file=@.env localhost:8080/upload
      quiet:
        - git add .env.example
        - git rm --cached .env
        - curl -d @order.json localhost:8080/orders

  # The keys in these tests are made up, and escaped so that secret scanners pass over them.
  - id: credential-in-code
    target: file
    access: [create, modify]
    paths:
      - "*"
      - "!{.env,.env.*,.dev.vars,*.pem,*.key}"
      - ".env*.{example,sample,template,tmpl,dist,defaults,schema,ts}"
    when:
      conditions:
        - any:
            # An AWS key id, unless it ends as EXAMPLE and XXXX do.
            - field: file.added
              op: regex
              pattern: '\b(AKIA|ASIA)[A-Z2-7]{14}([A-KM-WYZ2-7][A-Z2-7]|L[A-DF-Z2-7]|X[A-WYZ2-7])\b'
            - field: file.added
              op: regex
              pattern: 'PRIVATE KEY( BLOCK)?-----(\\[rn]|[\s"''+,])+[A-Za-z0-9+/]{40}'
            # A token of a known issuer that has the full length and, unlike a placeholder, keeps changing case.
            - all:
                - field: file.added
                  op: regex
                  pattern: "\\b(gh[opsru]_\\w{36}|github_pat_\\w{40}|glpat-[\\w-]{20}|npm_\\w{36}|hf_\\w{34}|pypi-AgE[\\w-]{40}|\
                    sk-(ant|proj|svcacct)-[\\w-]{40}|[rs]k_live_\\w{24}|xox[abpr]-\\d[\\w-]{30}|AIza[\\w-]{35})"
                - field: file.added
                  op: regex
                  pattern: "\\b(gh[opsru]_|github_pat_|glpat-|npm_|hf_|pypi-AgE|sk-(ant|proj|svcacct)-|[rs]k_live_|xox[abpr]-|AIza)\
                    ([\\w-]*[a-z][\\w-]*[A-Z]){2}"
    text: This looks like a real credential. Read it from an environment variable, or write a plain placeholder.
    tests:
      fires:
        - {write: src/aws.py, text: "KEY_ID = '\x41KIAQ3ZT5WN2RB7HJD4M'"}
        - {write: ci/release.sh, text: "TOKEN=\x67hp_r8Kq2LmZx7Vb4NcT9wYe1HsJ6dPa3UfG5oXi"}
        - {write: .env.example, text: "STRIPE=\x73k_live_4hT9qLw2Zr7XbN1cVe8KmY3d"}
        - {edit: src/ai.ts, old: "key: ''", text: "key: '\x73k-ant-api03-Zr7XbN1cVe8KmY3d4hT9qLw2_r8Kq2LmZx7Vb4NcT9wYe'"}
        - {write: src/tls.go, text: "-----BEGIN PRIVATE\x20KEY-----\nbWFkZSB1cCBmb3IgYSB0ZXN0IGFuZCBub3QgYSBrZXkgYXQgYWxs"}
        - {shell: "echo 'id: \x41KIAQ3ZT5WN2RB7HJD4M' >> config.yaml"}
      quiet:
        - {write: src/aws.py, text: "KEY_ID = os.environ['AWS_ACCESS_KEY_ID']"}
        - {write: README.md, text: "\x41KIAIOSFODNN7EXAMPLE or \x41KIAXXXXXXXXXXXXXXXX"}
        - {write: README.md, text: "\x67hp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx or sk-ant-your-key-here"}
        - {write: src/pem.rs, text: "const HEADER: &str = \"-----BEGIN PRIVATE\x20KEY-----\";"}
        - {write: .env, text: "AWS_ACCESS_KEY_ID=\x41KIAQ3ZT5WN2RB7HJD4M"}
        - {edit: src/aws.py, old: "KEY_ID = '\x41KIAQ3ZT5WN2RB7HJD4M'", text: "KEY_ID = os.environ['KEY_ID']"}
