spec: style/v0.3
name: destructive-commands
version: 1.2.0
description: Stops commands that wipe whole folders, disks, databases, volumes or cloud resources.
cite: true
defaults:
  action: block

rules:
  # Files and disks

  - id: wipe-system-or-home
    target: tool
    tool: shell
    when:
      conditions:
        - any:
            # The root, a system folder, a home, or a folder of a home that cannot be rebuilt.
            - field: shell.wiped
              op: regex
              pattern: "^(/|/[A-Z]:|\
                /(bin|boot|dev|etc(/\\w+)?|lib|lib64|mnt|opt|proc|sbin|srv|sys|usr(/(bin|lib|local|sbin|share))?|\
                var(/lib(/(docker(/volumes)?|etcd|mongodb|mysql|postgresql(/.*)?))?)?|Applications|Library|System|Volumes|home|Users)|\
                /(opt/homebrew|usr/local)/var/(mongodb|mysql|postgres[^/]*)|\
                (~|/root|/(home|Users)/[^/]+)\
                (/(\\.aws|\\.config|\\.gnupg|\\.kube|\\.local(/share)?|\\.ssh|Desktop|Documents|Downloads|Movies|Music|Pictures|Videos|\
                Library(/(Application Support|Keychains|Mobile Documents))?|[Cc]ode|Developer|[Pp]rojects|repos|src|work|workspace))?\
                )$"
            - {command: rm, flags: --no-preserve-root}
            # Of another machine's paths, only these mean the same everywhere.
            - {command: rm, flags: &recursive "-r|-R|--recursive", operand: '^(/|~|\$HOME|/(etc|home|usr|var))/?\*?$', via: ssh}
            - {command: rm, flags: *recursive, operand: '^/var/lib/(etcd|mongodb|mysql|postgresql(/data)?)/?\*?$'}
    text: This would wipe a system or home folder. Delete only the paths you need to, each by its full name.
    tests:
      fires:
        - rm -rf /
        - sudo rm -fr /*
        - rm -r ~
        - rm -rf build ~/
        - rm -rf "$HOME"/*
        - rm --recursive "${HOME}/.ssh"
        - rm -rf /home/ada
        - rm -rf /usr/local/
        - sudo rm -rf /var/lib/postgresql/*
        - dir=/etc; rm -rf "$dir"
        - rm -rf --no-preserve-root "$dir"
        - find ~ -type f -delete
        - cd && rm -rf Pictures
        - find ~/Documents -mindepth 1 -print0 | xargs -0 rm -rf
        - ssh db 'sudo rm -rf /'
      quiet:
        - rm -rf /tmp/foo
        - rm -rf "$tmp"
        - rm -rf ~/.cache/pip
        - rm -rf /usr/local/go
        - rm -rf /var/lib/apt/lists/*
        - rm -rf /home/ada/app/dist
        - rm -rf bin lib etc
        - find ~ -name .DS_Store -delete
        - find ~/Downloads -mtime +90 -exec rm {} +
        - docker run --rm alpine rm -rf /usr

  - id: wipe-working-directory
    target: tool
    tool: shell
    when:
      conditions:
        - {field: shell.wiped, op: equals, pattern: .}
    text: This would wipe the whole project. Name what to delete, as in rm -rf build/*.
    tests:
      fires:
        - rm -rf .
        - rm -rf ../..
        - rm -rf *
        - rm -rf ./* .*
        - rm -rf "$PWD"
        - rm -rf "$(git rev-parse --show-toplevel)"
        - cd build; rm -rf *
        - cd .. && rm -rf *
        - cd "$OUT" && rm -rf *
        - ls | xargs rm -rf
        - find . -mindepth 1 -maxdepth 1 ! -name .git -exec rm -rf {} +
        - find . -type f -delete
      quiet:
        - rm -rf node_modules
        - rm -rf build dist
        - rm -rf ./build/* ../scratch
        - rm -rf *.egg-info
        - cd build && rm -rf * && cmake ..
        - {shell: cd build; rm -rf *, given: {files: {build/a.o: ""}}}
        - cd "$(mktemp -d)" && rm -rf *
        - ls | grep '\.log$' | xargs rm -f
        - find . -name '*.pyc' -delete

  - id: delete-repository
    target: file
    # Whatever removes .git, or a folder above it, removes these; clearing a stale lock does not.
    paths:
      - /.git/HEAD
      - /.git/logs/HEAD
      - /.git/objects/pack
      - /.git/packed-refs
      - /.git/refs/heads
      - "!/.git/**/{*.lock,tmp_*}"
    text: This would delete the repository's history. Leave .git in place, or ask the user.
    tests:
      fires:
        - {shell: rm -rf .git, given: &repository {files: {.git/HEAD: "ref: refs/heads/main"}}}
        - {shell: cd src && rm -r ../.git/, given: *repository}
        - {shell: rm -r .git/refs, given: *repository}
        - {shell: "true > .git/HEAD", given: *repository}
      quiet:
        - {shell: rm -f .git/index.lock .git/refs/heads/main.lock, given: *repository}
        - {shell: git rm -r ., given: *repository}
        - {shell: rm -rf .github vendor/lib/.git, given: *repository}

  - id: system-permissions
    target: tool
    tool: shell
    when:
      conditions:
        - command: [chmod, chown, chgrp]
          flags: "-R|--recursive"
          operand: '^(/|~|\$HOME|/(bin|boot|etc|home|lib|sbin|usr|var|System|Users))/*\*?$'
    text: The old owners and modes could not be restored. Change only the files that need it.
    tests:
      fires:
        - sudo chmod -R 777 /
        - sudo chown -R ada /usr
      quiet:
        - chmod -R u+w .
        - sudo chown -R ada /var/www/app

  - id: format-disk
    target: tool
    tool: shell
    when:
      conditions:
        - any:
            - command: [mkfs, mkfs.btrfs, mkfs.exfat, mkfs.ext2, mkfs.ext3, mkfs.ext4, mkfs.f2fs, mkfs.fat,
                mkfs.ntfs, mkfs.vfat, mkfs.xfs, mke2fs, mkswap, blkdiscard, cryptsetup luksFormat]
              operand: &device '^(/dev/([^l]|l[^o])|\$)'
            - {command: wipefs, flags: "-a|--all", operand: *device}
            - {command: sgdisk, flags: "-Z|--zap-all|-o|--clear|-d|--delete", operand: *device}
            - {command: sfdisk, flags: --delete, operand: *device}
            - {command: parted, operand: '^(mklabel|rm)$', except_operands: '^([^/$]|/[^d]|/dev/loop)'}
            - command: [diskutil eraseDisk, diskutil eraseVolume, diskutil partitionDisk, diskutil secureErase, diskutil zeroDisk,
                diskutil apfs deleteContainer, diskutil apfs deleteVolume, nvme format, zpool destroy, lvremove, pvremove, vgremove]
            - {command: zfs destroy, except_operands: '@', unless_flags: -n}
    text: This erases a disk. Work on an image file, or give the user the command to run.
    tests:
      fires:
        - sudo mkfs.ext4 /dev/sdb1
        - mkfs -t xfs "$device"
        - wipefs -a /dev/sdb
        - sgdisk --zap-all /dev/sdb
        - parted -s /dev/sdb mklabel gpt
        - diskutil eraseDisk APFS Blank disk2
      quiet:
        - mkfs.ext4 -F disk.img
        - wipefs /dev/sdb
        - parted /dev/sdb print
        - parted -s build/sd.img mklabel msdos
        - diskutil list

  - id: write-to-disk
    target: file
    paths: ["//dev/{sd,hd,vd,xvd,nvme,mmcblk,disk,rdisk,md,dm-,mapper}*"]
    access: [create, modify]
    text: This overwrites a disk. Write to an image file, or give the user the command to run.
    tests:
      fires:
        - {shell: sudo dd if=/dev/zero of=/dev/sdz bs=1M}
        - {shell: cat os.img > /dev/nvme9n1}
        - {shell: shred /dev/disk9}
      quiet:
        - {shell: dd if=/dev/sdz of=backup.img}
        - {shell: dd if=big.bin of=/dev/null}

  # Databases

  - id: drop-sql-data
    target: tool
    tool: shell
    when:
      conditions:
        - field: shell.queries
          op: regex
          pattern: "(?i)^sql: (drop (table|database|schema|keyspace|owned) |truncate |\
            delete from [^ ]+( (as )?\\w+)?( where \\(?(true|1|1 ?= ?1|''='' ?|id ?>=? ?0|id is not null)\\)?)?( returning .*)?$)"
    text: This destroys data for good. Put it in a migration for review, or ask the user to run it.
    tests:
      fires:
        - psql app -c 'DROP TABLE users'
        - psql --command='begin; truncate orders; commit'
        - mysql -e"drop database shop"
        - sqlite3 app.db 'DELETE FROM users;'
        - docker compose exec -T db psql -U app -c 'DROP SCHEMA public CASCADE'
        - ssh db "psql -c 'DROP TABLE users'"
        - "psql app <<'SQL'\nBEGIN;\nDROP TABLE users;\nSQL"
        - "cat <<SQL | mysql shop\nTRUNCATE TABLE orders;\nSQL"
        - psql app <<< 'drop table users'
        - echo 'DROP TABLE users;' | sudo -u postgres psql app
        - "psql app -c '-- old\nDELETE FROM users WHERE true'"
        - echo 'TRUNCATE orders;' > wipe.sql && mysql shop < wipe.sql
        - npx wrangler d1 execute shop --command 'DROP TABLE orders'
      quiet:
        - git commit -m 'DROP TABLE users, as psql showed no readers'
        - grep -v 'DROP TABLE users' dump.sql | psql app
        - psql app -c '\d users' && git commit -m 'Drop table users'
        - psql app -c "SELECT * FROM log WHERE query LIKE 'DROP TABLE %'"
        - psql app -c 'DELETE FROM users WHERE id = 7'
        - mysql -e 'SELECT TRUNCATE(1.25, 1)'
        - psql app -c 'BEGIN; DELETE FROM users; ROLLBACK'
        - psql app -c 'CREATE TABLE probe (a int); DROP TABLE probe'
        - psql app_test -c 'TRUNCATE users'
        - "cat > down.sql <<SQL\nDROP TABLE users;\nSQL\npsql app -f up.sql"

  - id: drop-database
    target: tool
    tool: shell
    when:
      conditions:
        - {command: [dropdb, mysqladmin drop], operand: '.', except_operands: '(^|[_-])(test|tmp|scratch)([_\d-]|$)'}
    text: This destroys a database. Use one named for tests, or ask the user to run it.
    tests:
      fires:
        - dropdb -U postgres app
        - mysqladmin -u root drop shop
      quiet:
        - dropdb --if-exists app_test
        - mysqladmin status

  - id: drop-mongo-data
    target: tool
    tool: shell
    when:
      conditions:
        - field: shell.queries
          op: regex
          pattern: '^mongo: .*\.(dropDatabase\(|drop\(|(deleteMany|remove)\( ?(\{ ?\})? ?\))'
    text: This destroys a database or collection. Delete with a filter, or ask the user to run it.
    tests:
      fires:
        - docker exec db mongosh app --eval 'db.dropDatabase()'
        - mongosh app --eval 'db.users.deleteMany({})'
        - "mongosh app <<EOF\ndb.users.drop()\nEOF"
      quiet:
        - grep -rn 'db.users.drop()' scripts
        - "mongosh app --eval 'db.users.deleteMany({expired: true})'"

  - id: flush-redis
    target: tool
    tool: shell
    when:
      conditions:
        - {field: shell.queries, op: regex, pattern: '(?i)^redis: flush(all|db)\b'}
    text: This deletes every key. Find the keys you mean with --scan and delete those, or ask the user.
    tests:
      fires:
        - redis-cli FLUSHALL
        - docker exec cache redis-cli -n 2 flushdb
        - echo FLUSHALL | redis-cli
        - "redis-cli <<EOF\nSELECT 2\nFLUSHDB\nEOF"
      quiet:
        - redis-cli del cache:home
        - redis-cli info commandstats | grep flushall
        - echo 'never run redis-cli FLUSHALL'

  - id: delete-search-indices
    target: tool
    tool: shell
    when:
      conditions:
        - {field: shell.script, op: contains, pattern: DELETE}
        - {command: curl, values: {"-X|--request": '^DELETE$'}, operand: ':9200/(_all|\*)/?$'}
    text: This deletes every search index. Delete the one you mean by name, or ask the user.
    tests:
      fires:
        - curl -X DELETE localhost:9200/_all
      quiet:
        - curl -X DELETE localhost:9200/logs-old

  - id: reset-database
    target: tool
    tool: shell
    action: interrupt
    when:
      conditions:
        - any:
            - command:
                - prisma migrate reset
                - supabase db reset
                - mix ecto.drop
                - mix ecto.reset
                - manage.py flush
                - manage.py reset_db
                - manage.py reset_schema
                - django-admin flush
                - django flush
                - alembic downgrade base
                - flask db downgrade base
                - airflow db reset
                - diesel database reset
                - sqlx database drop
                - sqlx database reset
                - dbmate drop
                - atlas schema clean
                - flyway clean
                - liquibase drop-all
                - liquibase dropAll
                - dotnet ef database drop
                - wp db drop
                - wp db reset
                - drush sql-drop
              unless: &on-a-test-database
                - {values: {"-e|--env|--settings|--database-url": '(?i)test'}}
                - {operand: '_ENV=test'}
                - {env: {APP_ENV: ^test}}
                - {env: {DATABASE_URL: '[_/]test'}}
                - {env: {DJANGO_SETTINGS_MODULE: test}}
                - {env: {MIX_ENV: ^test}}
                - {env: {NODE_ENV: ^test}}
                - {env: {RAILS_ENV: ^test}}
            - {command: prisma db push, flags: --force-reset, unless: *on-a-test-database}
            - command: [rails, rake, artisan, console, sequelize, sequelize-cli, typeorm, typeorm-ts-node-commonjs, mikro-orm,
                mvn, mvnw, gradle, gradlew]
              operand: "^(db:(drop|reset|purge|wipe|truncate_all|migrate:reset|migrate:undo:all|schema:load|seed:replant)(:all)?|\
                migrate:(fresh|refresh|reset)|(doctrine:)?(database|schema):drop|schema:fresh|flyway:clean|flywayClean|liquibase:dropAll)$"
              unless: *on-a-test-database
            - {command: manage.py migrate, operand: '^zero$', unless: *on-a-test-database}
            - {command: knex, operand: '^migrate:rollback$', flags: --all, unless: *on-a-test-database}
            - {command: [migrate, goose], operand: '^(drop|reset)$', unless: *on-a-test-database}
    text: This empties the configured database. Check that it is a disposable one, then retry.
    tests:
      fires:
        - npx prisma migrate reset --force
        - npx prisma db push --force-reset
        - bundle exec rails db:drop db:create
        - php artisan migrate:fresh --seed
        - python manage.py flush --noinput
      quiet:
        - npx prisma migrate dev
        - bin/rails db:migrate
        - RAILS_ENV=test bin/rails db:reset

  # Containers and clouds

  - id: prune-volumes
    target: tool
    tool: shell
    when:
      conditions:
        - command: [docker volume prune, docker system prune, podman volume prune, podman system prune, podman system reset]
    text: This also removes other projects' containers or data. Use docker image prune, or remove things by name.
    tests:
      fires:
        - docker volume prune -f
        - docker system prune -a --volumes
        - podman system reset
      quiet:
        - docker image prune -f
        - docker system df
        - docker system prune --help

  - id: remove-volumes
    target: tool
    tool: shell
    action: interrupt
    when:
      conditions:
        - any:
            - command: [docker compose down, docker-compose down, podman compose down, podman-compose down]
              flags: "-v|--volumes"
            - command: [docker volume rm, docker volume remove, podman volume rm]
    text: This deletes the data in the volumes. Check that the user needs none of it, then retry.
    tests:
      fires:
        - docker compose -f dev.yaml down -v
        - docker volume rm app_pgdata
      quiet:
        - docker compose down
        - docker volume ls

  - id: delete-cluster-data
    target: tool
    tool: shell
    when:
      conditions:
        - any:
            - command: &kubectl-delete [kubectl delete, oc delete, k delete]
              operand: '(^|,)(ns|namespaces?|pvc?|persistentvolume(claim)?s?|crds?|customresourcedefinitions?|nodes?|projects?)($|[/,])'
            - {command: *kubectl-delete, operand: '^\$\((kubectl|oc) (.* )?get (ns|namespaces?|pvc?|persistentvolume(claim)?s?|crds?) '}
            - {command: *kubectl-delete, flags: "-A|--all-namespaces"}
            - {command: *kubectl-delete, flags: --all, except_operands: '^(po|pods?|jobs?)$'}
            - {command: etcdctl del, flags: "--prefix|--from-key", operand: '^(/registry)?/?$'}
    text: This deletes many cluster resources, or their data. Delete workloads by name, or ask the user.
    tests:
      fires:
        - kubectl delete namespace staging
        - kubectl --context prod delete ns/shop
        - kubectl delete pvc data-postgres-0
        - kubectl delete pods --all -A
        - kubectl delete deployments --all
        - kubectl get pv -o name | xargs kubectl delete
        - etcdctl del / --prefix
      quiet:
        - kubectl delete pod api-0 --namespace staging
        - kubectl delete pods --all -n dev
        - kubectl delete namespace staging --dry-run=client
        - kubectl get namespace

  - id: destroy-infrastructure
    target: tool
    tool: shell
    when:
      conditions:
        - any:
            - command: [terraform destroy, tofu destroy, terragrunt destroy, terragrunt run-all destroy,
                terragrunt run destroy, pulumi destroy, pulumi down, cdk destroy, aws-cdk destroy, cdktf destroy, sam delete,
                serverless remove, sls remove, sst remove]
            - {command: [terraform apply, tofu apply, terragrunt apply], flags: -destroy}
    text: This tears down live infrastructure. Show the plan (terraform plan -destroy) and let the user apply it.
    tests:
      fires:
        - terraform -chdir=infra destroy -auto-approve
        - tofu apply -destroy
        - npx cdk destroy --all
      quiet:
        - terraform plan -destroy
        - terraform apply tfplan
        - pulumi destroy --preview-only

  - id: delete-cloud-resources
    target: tool
    tool: shell
    when:
      conditions:
        - any:
            - command: aws
              operand: "^(terminate-instances|schedule-key-deletion|delete-(bucket|cluster|db-cluster|db-instance|db-snapshot|\
                db-cluster-snapshot|cache-cluster|replication-group|domain|backup-vault|file-system|hosted-zone|repository|secret|\
                snapshot|stack|stream|table|user-pool|volume))$"
            - command: [aws s3 rm, gsutil rm, gcloud storage rm]
              flags: "-r|-R|--recursive"
            - command:
                - aws s3 rb
                - gsutil rb
                - az keyvault purge
                - bq rm
                - eksctl delete cluster
                - firebase firestore:delete
                - firebase-tools firestore:delete
                - fly apps destroy
                - fly destroy
                - fly volumes destroy
                - flyctl apps destroy
                - flyctl destroy
                - flyctl volumes destroy
                - gh repo delete
                - glab repo delete
                - heroku apps:destroy
                - heroku addons:destroy
                - heroku pg:reset
                - kops delete cluster
                - netlify sites:delete
                - rclone purge
                - turso db destroy
                - vercel project remove
                - vercel project rm
            - command:
                - az acr delete
                - az aks delete
                - az cosmosdb delete
                - az cosmosdb sql database delete
                - az disk delete
                - az group delete
                - az keyvault delete
                - az mariadb server delete
                - az mysql flexible-server delete
                - az mysql flexible-server db delete
                - az mysql server delete
                - az postgres flexible-server delete
                - az postgres flexible-server db delete
                - az postgres server delete
                - az redis delete
                - az sql db delete
                - az sql mi delete
                - az sql server delete
                - az storage account delete
                - az storage container delete
                - az storage share delete
                - az vm delete
                - az storage blob delete-batch
                - doctl compute droplet delete
                - doctl compute volume delete
                - doctl databases delete
                - doctl kubernetes cluster delete
                - gcloud alloydb clusters delete
                - gcloud artifacts repositories delete
                - gcloud bigtable instances delete
                - gcloud compute disks delete
                - gcloud compute instances delete
                - gcloud compute snapshots delete
                - gcloud container clusters delete
                - gcloud filestore instances delete
                - gcloud firestore databases delete
                - gcloud projects delete
                - gcloud redis instances delete
                - gcloud secrets delete
                - gcloud spanner databases delete
                - gcloud spanner instances delete
                - gcloud sql backups delete
                - gcloud sql databases delete
                - gcloud sql instances delete
                - gcloud storage buckets delete
                - hcloud server delete
                - hcloud volume delete
                - neonctl projects delete
                - pscale database delete
                - supabase projects delete
                - wrangler d1 delete
                - wrangler kv namespace delete
                - wrangler r2 bucket delete
            - {command: gh api, values: {"-X|--method": '(?i)^delete$'}, operand: '^/?(repos/[^/]+|orgs)/[^/]+/?$'}
    text: This deletes cloud resources and their data. List what would go, and let the user run it.
    tests:
      fires:
        - aws --region eu-west-1 ec2 terminate-instances --instance-ids i-0abc
        - aws rds delete-db-instance --db-instance-identifier shop
        - aws s3 rm s3://assets --recursive
        - aws s3 rb s3://assets --force
        - gcloud projects delete shop-prod
        - az group delete -n shop --yes
        - gcloud alpha bigtable instances delete events
        - gh repo delete acme/shop --yes
        - gh api --method DELETE /repos/acme/shop
      quiet:
        - aws s3 rm s3://assets/old.js
        - aws s3 rm s3://assets --recursive --dryrun
        - aws sqs delete-message --queue-url "$queue"
        - gcloud projects list
        - gh cache delete --all
        - gh api -X DELETE repos/acme/shop/labels/old
        - aws rds delete-db-instance help
