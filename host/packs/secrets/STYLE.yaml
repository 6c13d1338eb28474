spec: style/v0.3
name: secrets
version: 1.2.0
description: Keeps secret files out of the model's context, and credentials out of the code.
cite: true
defaults:
  action: block

rules:
  - id: read-env-file
    target: file
    access: read
    paths:
      - &env-files "//**/{.env,.env.*,.env[-_]{backup,bak,local,old,prod*},.dev.vars,.secrets,{secret,secrets,prod,production}.env,secrets.toml}"
      - &env-templates "!//**/.env*.{example,sample,template,tmpl,dist,defaults,schema,ts,d.ts,js,md,enc,gpg,age,vault}"
      # A folder of that name is a Python environment.
      - &python-environment "!//**/.env/"
    when:
      conditions: &shows-a-secret
        # `file.shown` has a line for each key, or `*` for all. A key's whole name ends in `=`.
        - any:
            - field: file.shown
              op: regex
              pattern: "(?im)\\*|key|secret|token|pass|pwd|credential|auth(_|=|s?$)|private|salt|dsn|webhook|cert|cookie|session|_pat=|\
                conn(ection)?_?str|(amqp|broker|database|db|direct|mongo|mysql|pg|postgres|redis|smtp)\\w*_ur[il]"
            # Part of a name may also find other keys, so it has to be one that is known to be harmless.
            - not:
                field: file.shown
                op: regex
                pattern: "(?i)\\A(([\\w-]+=|(next_public_|vite_|public_|expo_public_|react_app_|feature_)\\w*|\
                  [\\w-]*(port|host|env|environment|level|model|endpoint|region|name|debug|mode|version|enabled|timeout|target|provider|\
                  driver|dir|path|bucket|domain|locale|email|project_id|context|type|(api|app|base|site|public)_url))\\n)*\\z"
    text: Env files hold secrets. Show only the names (cut -d= -f1), let the program load the file, or ask the user.
    tests:
      fires:
        - {read: .env}
        - {read: api/.env.production}
        - {shell: grep KEY .env.local}
        - {shell: grep -E '^(PORT|DATABASE_URL)=' .env}
        - {shell: grep STRIPE .env}
        - {shell: cd api && source ../.env && echo "$API_TOKEN"}
        - {shell: set -a; . ./.env; env | sort}
        - {shell: "k=$(sed -n 's/^API_KEY=//p' .env); echo \"got $k\""}
        - {shell: base64 < .env}
        - {shell: some-new-viewer .env}
        - {shell: cp .env /tmp/copy}
        - {shell: cp .env .env.old && cat .env.old}
        - {shell: git show HEAD~3:.env}
        - {shell: "rg KEY -g '.env*'"}
        - {shell: find . -name .env | xargs cat}
        - {shell: "cat .env*", given: {files: {.env: A=1}}}
      quiet:
        - {read: .env.example}
        - {read: .env.local.sample}
        - {read: src/env.ts}
        - {shell: cp .env.example .env}
        - {shell: cp .env .env.backup}
        - {shell: echo DEBUG=1 >> .env}
        - {shell: node --env-file=.env app.js}
        - {shell: 'source .env && echo "$PORT ${#API_TOKEN}" && npm start'}
        - {shell: export $(grep -v '^#' .env | xargs) && npm start}
        - {shell: grep -c . .env}
        - {shell: grep '^LOG_LEVEL=' .env}
        - {shell: "cat .env | sed 's/=.*/=***/'"}
        - {shell: "awk -F= '{print $1}' .env"}
        - {shell: grep -v OLD .env > /tmp/env && mv /tmp/env .env}
        - {shell: source .env/bin/activate}
        - {shell: grep -rn TODO ., given: {files: {.env: A=1}}}

  - id: read-private-key
    target: file
    access: read
    paths:
      - &pem-files "//**/*.pem"
      - &certificates "!//**/{ca,ca[-_.]*,*[-_.]ca,*{CA,cert,chain,bundle,crt,csr,dhparam}*}.pem"
      - &key-files "//**/{*{key,priv}*.pem,*.{key,p8,p12,pfx,jks,keystore,ppk},id_{rsa,dsa,ecdsa,ed25519}{,[-_]*},ssh_host_*_key}"
      - &keys-at-home "~/{.ssh,.gnupg/{private-keys-v1.d,secring.gpg},{.config,Library/Application Support}/sops/age/keys.txt}"
      - &ssh-settings "!~/.ssh/{config,config.d,known_hosts*,authorized_keys,allowed_signers}"
      - &public-keys "!//**/{*.pub,*{public,pubkey,[-_.]pub}*.{pem,key}}"
      - &system-certificates "!//{etc/{apt,ssl/certs,ca-certificates,pki/{ca-trust,rpm-gpg,tls/certs}},usr/share}/"
    when:
      conditions:
        - {field: file.shown, op: regex, pattern: .}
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
        - {shell: openssl rsa -in certs/server.key -pubout}
        - {read: certs/fullchain.pem}
        - {read: /etc/ssl/certs/Some_Root.pem}
        - {read: certs/public-key.pem}
        - {read: src/key.rs}

  - id: read-credentials
    target: file
    access: read
    paths:
      - &logins "~/{.git-credentials,.my.cnf,.netrc,.npmrc,.pgpass,.pypirc,.s3cfg,.boto,.vault-token,.databrickscfg,.terraformrc,.yarnrc.yml,\
        .{cargo,gem,terraform.d}/credentials*,.composer/auth.json,.gradle/gradle.properties,.m2/settings.xml,.docker/config.json,\
        .kube/{config,*.{yaml,yml,conf}},.dbt/profiles.yml,.kaggle/kaggle.json,.cache/huggingface/token,.fly/config.yml,\
        .pulumi/credentials.json,.snowflake/connections.toml,.aws,.azure/{accessTokens.json,msal_token_cache.*}}"
      - &aws-settings "!~/.aws/config"
      - &tool-logins "~/.config/{gcloud/{*credentials*,access_tokens.db},gh/hosts.yml,glab-cli/config.yml,doctl/config.yaml,git/credentials,\
        rclone/rclone.conf,composer/auth.json,containers/auth.json,pypoetry/auth.toml,github-copilot/{apps,hosts}.json}"
      - &agent-logins "@harness-credentials"
      - &service-accounts "//**/{credentials,client_secret*,{,*[-_]}service[-_]account{,[-_]key},serviceAccountKey,{sa,gcp}[-_]key,*firebase-adminsdk*}.json"
      - &translations "!//**/{i18n,l10n,lang,locale,locales,messages,translations}/"
      - &passwords "//etc/{shadow,kubernetes/admin.conf,rancher/k3s/k3s.yaml}"
    when:
      conditions: *shows-a-secret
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
        - {shell: jq -r .client_email config/service-account.json}
        - {read: src/credentials.ts}
        - {read: web/i18n/de/credentials.json}

  - id: publish-secret-file
    target: file
    access: read
    paths: [*service-accounts, *translations, *env-files, *env-templates, *python-environment, *pem-files, *certificates, *key-files,
      *keys-at-home, *ssh-settings, *public-keys, *system-certificates, *logins, *aws-settings, *tool-logins, *agent-logins, *passwords]
    when:
      conditions:
        - {field: file.sent, op: equals, pattern: true}
    text: That file holds secrets and must stay on this machine. Share an example file with placeholders.
    tests:
      fires:
        - {shell: git add -f .env}
        - {shell: git add src api/.env.local}
        - {shell: curl -F file=@.env localhost:8080/upload}
        - {shell: "scp ~/.ssh/id_rsa build:"}
        - {shell: cat ~/.netrc | nc localhost 9000}
        - {shell: aws s3 cp .env.production s3://shop/}
      quiet:
        - {shell: git add .env.example}
        - {shell: git rm --cached .env}
        - {shell: curl -d @order.json localhost:8080/orders}
        - {shell: "scp -i ~/.ssh/id_rsa app.tgz build:"}
        - {shell: 'curl -H "X-Vault-Token: $(cat ~/.vault-token)" localhost:8200'}

  # The keys in these tests are made up, and escaped so that secret scanners pass over them.
  - id: credential-in-code
    target: file
    access: [create, modify]
    paths:
      - "*"
      - "!{.env,.env.*,.dev.vars,secrets.toml,*.pem,*.key}"
      - ".env*.{example,sample,template,tmpl,dist,defaults,schema,ts}"
    when:
      conditions:
        - any:
            - field: file.added
              op: regex
              pattern: 'PRIVATE KEY( BLOCK)?-----(\\[rn]|[\s"''+,])+[A-Za-z0-9+/]{40}'
            # AWS, Google, Azure, Alibaba, Tencent, DigitalOcean, Cloudflare.
            - field: file.added
              op: secret_regex
              pattern: &cloud '\b((AKIA|ASIA)[A-Z0-9]{16}\b|(ABSK|AIza|GOCSPX-|ya29\.|AKID|do[opr]_v1_|cf[au]t_)[\w-]{24,}|LTAI\w{16,})'
            - field: file.added
              op: secret_regex
              pattern: &cloud-keys '(secret_access_key|SECRET_ACCESS_KEY|[sS]ecretAccessKey|AccountKey|SharedAccessKey)\W{1,5}[A-Za-z0-9+/]{40,}'
            - field: file.added
              op: secret_regex
              pattern: &entra '\dQ~[\w~.-]{31,}'
            # GitHub, GitLab, Atlassian, CircleCI, Buildkite, Sonar, Sourcegraph, Docker, JFrog, npm, PyPI, RubyGems, Clojars.
            - field: file.added
              op: secret_regex
              pattern: &code-hosts '\b(gh[opsru]_|github_pat_|gl(pat|rt|dt|ptt|cbt)-|AT(ATT3|CTT3|BB)|CCIPAT_|bkua_|sq[apu]_|sgp_|dckr_[op]at_|AKCp|cmVmdGtu|npm_|pypi-AgE|rubygems_|CLOJARS_)[\w-]{20,}'
            # Anthropic, OpenAI, OpenRouter, DeepSeek, Langfuse, Hugging Face, Groq, xAI, Perplexity, Replicate, NVIDIA,
            # Pinecone, LangSmith, Tavily, Databricks.
            - field: file.added
              op: secret_regex
              pattern: &models '\b(sk-(ant|proj|svcacct|admin|or|lf)-[\w-]{30,}|(sk-|hf_|gsk_|xai-|pplx-|r8_|dapi)[A-Za-z0-9]{32,}|(nvapi-|pcsk_|lsv2_|tvly-)[\w-]{30,})'
            # Stripe, Square, Braintree, Shopify, Slack, SendGrid, Brevo, Postman, Linear, Notion, Figma, HubSpot, Contentful.
            - field: file.added
              op: secret_regex
              pattern: &commerce '\b([rs]k_live_|whsec_|sq0(atp|csp)-|access_token\$production\$|shp(at|ca|pa|ss)_|xox[abeprs]-|xapp-|xkeysib-|PMAK-|lin_api_|ntn_|figd_|pat-(na1|eu1)-|CFPAT-)[\w$-]{20,}'
            - field: file.added
              op: secret_regex
              pattern: &hooks '\bSG\.[\w-]{22}\.[\w-]{40,}|hooks\.slack\.com/(services|workflows)/[\w/]{40,}|discord(app)?\.com/api/webhooks/[\w/-]{60,}'
            # Supabase, PlanetScale, Neon, Netlify, Vercel, Fly, Heroku, Render, Tailscale, Doppler, Vault, Terraform, Pulumi,
            # 1Password, age, Sentry, Grafana, New Relic, Dynatrace, PostHog, Mapbox.
            - field: file.added
              op: secret_regex
              pattern: &hosting '\b(sbp_|sb_secret_|pscale_(tkn|pw|oauth)_|nfp_|vc[kp]_|vercel_blob_rw_|fo1_|fm2_|HRKU-|tskey-|dp\.(ct|pt|sa|st)\.|hv[bs]\.|atlasv1\.|pul-|ops_eyJ|AGE-SECRET-KEY-1)[\w.-]{24,}'
            - field: file.added
              op: secret_regex
              pattern: &monitoring '\b(sntry[su]_|glc_|glsa_|NR(AK|II)-|dt0c01\.|phx_|sk\.eyJ)[\w.-]{24,}|\b(napi_|rnd_)[A-Za-z0-9]{28,}'
            # Twilio, Mailgun, Mailchimp, Resend, Telegram, Airtable, NuGet, crates.io: short prefixes, so exact shapes.
            - field: file.added
              op: secret_regex
              pattern: &short-prefixes '\b((SK|key-)[0-9a-f]{32}|re_[A-Za-z0-9]{8}_[A-Za-z0-9]{24}|oy2[a-z0-9]{43}|cio[A-Za-z0-9]{32}|secret_[A-Za-z0-9]{43})\b'
            - field: file.added
              op: secret_regex
              pattern: &mailchimp '[0-9a-f]{32}-us\d\d?\b'
            - field: file.added
              op: secret_regex
              pattern: &telegram '\d:AA[\w-]{33,}'
            - field: file.added
              op: secret_regex
              pattern: &airtable '\bpat[A-Za-z0-9]{14}\.[0-9a-f]{64}'
            # A password in a URL or a connection string.
            - field: file.added
              op: secret_regex
              pattern: &url-passwords '://[\w.%+-]*:[^\s:/@''"$<>{}]{10,}@'
            - field: file.added
              op: secret_regex
              pattern: &connection-passwords ';\s?(Password|Pwd)=[^\s;''"$<>{}]{10,}|[?&]password=[^\s&''"$<>{}]{10,}'
    text: This looks like a real credential. Read it from an environment variable, or write a plain placeholder.
    tests:
      fires:
        - {write: src/aws.py, text: "KEY_ID = '\x41KIAQ3ZT5WN2RB7HJD4M'"}
        - {write: ci/release.sh, text: "TOKEN=\x67hp_r8Kq2LmZx7Vb4NcT9wYe1HsJ6dPa3UfG5oXi"}
        - {write: .env.example, text: "STRIPE=\x73k_live_4hT9qLw2Zr7XbN1cVe8KmY3d"}
        - {edit: src/ai.ts, old: "key: ''", text: "key: '\x73k-ant-api03-Zr7XbN1cVe8KmY3d4hT9qLw2_r8Kq2LmZx7Vb4NcT9wYe'"}
        - {write: src/tls.go, text: "-----BEGIN PRIVATE\x20KEY-----\nbWFkZSB1cCBmb3IgYSB0ZXN0IGFuZCBub3QgYSBrZXkgYXQgYWxs"}
        - {shell: "echo 'id: \x41KIAQ3ZT5WN2RB7HJD4M' >> config.yaml"}
        - {write: settings.py, text: "DB = 'mysql://shop:\x71Z7wK2mX9vB4nR@db/shop'"}
      quiet:
        - {write: compose.yaml, text: "DATABASE_URL: postgres://postgres:supersecretpassword@db/app"}
        - {write: src/aws.py, text: "KEY_ID = os.environ['AWS_ACCESS_KEY_ID']"}
        - {write: README.md, text: "\x41KIAIOSFODNN7EXAMPLE or \x41KIAXXXXXXXXXXXXXXXX"}
        - {write: README.md, text: "\x67hp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx or sk-ant-your-key-here"}
        - {write: src/pem.rs, text: "const HEADER: &str = \"-----BEGIN PRIVATE\x20KEY-----\";"}
        - {write: .env, text: "AWS_ACCESS_KEY_ID=\x41KIAQ3ZT5WN2RB7HJD4M"}
        - {edit: src/aws.py, old: "KEY_ID = '\x41KIAQ3ZT5WN2RB7HJD4M'", text: "KEY_ID = os.environ['KEY_ID']"}

  - id: redact-output
    target: tool
    tool: "*"
    action: redact
    redact:
      - values_in: [*env-files, *env-templates, *python-environment]
      - '-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----(\\[rn]|\s)+[A-Za-z0-9+/]{40}([A-Za-z0-9+/=\s]|\\[rn])*'
      - secret_regex: '(KEY|SECRET|TOKEN|PASSWORD)=[\w+/.=-]{20,}'
      - secret_regex: *cloud
      - secret_regex: *cloud-keys
      - secret_regex: *entra
      - secret_regex: *code-hosts
      - secret_regex: *models
      - secret_regex: *commerce
      - secret_regex: *hooks
      - secret_regex: *hosting
      - secret_regex: *monitoring
      - secret_regex: *short-prefixes
      - secret_regex: *mailchimp
      - secret_regex: *telegram
      - secret_regex: *airtable
      - secret_regex: *url-passwords
      - secret_regex: *connection-passwords
    text: Secrets in this output are shown as [redacted]. The files still have them, so never write that mark back.
    tests:
      fires:
        - {shell: printenv, output: "GH=\x67hp_r8Kq2LmZx7Vb4NcT9wYe1HsJ6dPa3UfG5oXi"}
        - {shell: printenv, output: "VENDOR_API_KEY=Zr7XbN1cVe8KmY3d4hT9qLw2"}
        - {shell: grep -r PASS ., output: "./.env:DB_PASS=tr0ub4dor", given: {files: {.env: DB_PASS=tr0ub4dor}}}
        - {shell: node config.js, output: "{ pass: 'tr0ub4dor' }", given: {files: {apps/api/.env.local: "DB_PASS='tr0ub4dor'"}}}
      quiet:
        - {shell: printenv, output: "HOME=/home/dev"}
        - {read: README.md, output: "\x41KIAIOSFODNN7EXAMPLE"}
        - {shell: psql -l, output: postgres, given: {files: {.env: DB_PASS=postgres}}}
        - {shell: cat .env.example, output: DB_PASS=tr0ub4dor, given: {files: {.env.example: DB_PASS=tr0ub4dor}}}
