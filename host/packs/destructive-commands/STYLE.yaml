spec: style/v0.3
name: destructive-commands
version: 1.0.0
description: Stops commands that wipe whole folders, disks, databases, volumes or cloud resources.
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
            - command: &remove [rm, Remove-Item]
              flags: &recursive "-r|-R|--recursive|-Recurse"
              # The root, a system folder, a home, or a folder of a home that cannot be rebuilt; or all that is in one.
              operand: &vital "^(/|[A-Z]:[/\\\\]|\
                /(bin|boot|dev|etc(/\\w+)?|lib|lib64|mnt|opt|proc|sbin|srv|sys|usr(/(bin|lib|local|sbin|share))?|\
                var(/lib(/(docker|mongodb|mysql|postgresql))?)?|Applications|Library|System|Volumes|home|Users)|\
                (~|\\$HOME|\\$\\{HOME(:?\\?[^}]*)?\\}|/root|/(home|Users)/[^/]+)\
                (/(\\.\\.|\\.aws|\\.config|\\.gnupg|\\.local|\\.ssh|Desktop|Documents|Downloads|Library|Pictures))?\
                )/*(/\\.|\\.?\\*+/?)?$"
            - {command: rm, flags: --no-preserve-root}
            - command: find
              flags: -delete
              operand: *vital
              unless_flags: &filters "-name|-iname|-path|-ipath|-regex|-iregex|-empty|-mtime|-mmin|-newer|-size|-xtype"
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
      quiet:
        - rm -rf /tmp/foo
        - rm -rf "$tmp"
        - rm -rf ~/.cache/pip
        - rm -rf /usr/local/go
        - rm -rf /var/lib/apt/lists/*
        - rm -rf /home/ada/app/dist
        - rm -rf bin lib etc
        - find ~ -name .DS_Store -delete

  - id: wipe-working-directory
    target: tool
    tool: shell
    when:
      conditions:
        - any:
            - command: *remove
              flags: *recursive
              operand: &here '^((\.\.?|\$PWD|\$\{PWD\}|\$\(pwd\))/+)*(\.\.?|\.?\*+|\$PWD|\$\{PWD\}|\$\((pwd|git rev-parse --show-toplevel)\))/*$'
            - {command: find, flags: -delete, operand: *here, unless_flags: *filters}
        # `cd build && rm -rf *` is only `rm -rf build/*`.
        - not:
            field: tool.input.command
            op: regex
            pattern: '\bcd +"?(\./|/tmp/)?\w[\w-]*(/\w[\w.-]*)*/?"? *&& *rm( +-\w+)+ +(\./)?\* *($|[;&\n])'
    text: This would wipe the whole working directory. Name what to delete, as in rm -rf build/*.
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
        - find . -type f -delete
      quiet:
        - rm -rf node_modules
        - rm -rf build dist
        - rm -rf ./build/* ../scratch
        - rm -rf *.egg-info
        - cd build && rm -rf * && cmake ..
        - find . -name '*.pyc' -delete

  - id: delete-repository
    target: file
    # Whatever removes .git, or a folder above it, removes these; clearing a stale lock does not.
    paths: [/.git/HEAD, /.git/objects/pack]
    access: delete
    text: This would delete the repository's history. Leave .git in place, or ask the user.
    tests:
      fires:
        - {shell: rm -rf .git, given: &repository {files: {.git/HEAD: "ref: refs/heads/main"}}}
        - {shell: cd src && rm -r ../.git/, given: *repository}
      quiet:
        - {shell: rm -f .git/index.lock, given: *repository}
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
              operand: '^(/dev/|\$)'
            - {command: wipefs, flags: "-a|--all", unless_flags: "-n|--no-act"}
            - {command: sgdisk, flags: "-Z|--zap-all|-o|--clear"}
            - {command: parted, operand: '^(mklabel|rm)$'}
            - command: [diskutil eraseDisk, diskutil eraseVolume, diskutil zeroDisk, zpool destroy, lvremove, vgremove]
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
        # A client runs, here or through a container or ssh,
        - field: tool.input.command
          op: shell_regex
          pattern: '^((docker|podman|kubectl|oc|ssh)\b.*[ ''])?(\S*/)?(psql|mysql|mariadb|sqlite3|sqlcmd|duckdb|clickhouse|cqlsh)\b'
        # and a statement starts in one of its arguments, in its heredoc, or in text piped to it.
        - any:
            - field: tool.input.command
              op: shell_regex
              pattern: "(?s)(psql|mysql|mariadb|sqlite3|sqlcmd|duckdb|clickhouse|cqlsh)\\b\
                .*( '(-\\w|--\\w+=)?| -\\w (\"|'\\\\'')|[;\\n])\\s*\
                (?i:drop\\s+(table|database|schema|keyspace)\\s|truncate\\s+[\\w\"`]|delete\\s+from\\s+[\\w.\"`]+\\s*[;'])"
            - field: tool.input.command
              op: regex
              pattern: "((psql|mysql|mariadb|sqlite3|sqlcmd|duckdb|clickhouse|cqlsh)\\b(.|\\\\\\n)*<<|\
                <<.*\\|.*(psql|mysql|mariadb|sqlite3|sqlcmd|duckdb|clickhouse|cqlsh)\\b)(< *[\"']|(?s:.*)[;\\n])\\s*\
                (?i:drop\\s+(table|database|schema|keyspace)\\s|truncate\\s+[\\w\"`]|delete\\s+from\\s+[\\w.`]+\\s*[;'\"])"
            - field: tool.input.command
              op: regex
              pattern: "\\b(echo|printf) ([^|>&]*[\"';\\n])?\\s*\
                (?i:drop\\s+(table|database|schema|keyspace)\\s|truncate\\s+[\\w\"`]|delete\\s+from\\s+[\\w.`]+\\s*[;'\"])\
                [^|>&]*\\|[^|;&]*(psql|mysql|mariadb|sqlite3|sqlcmd|duckdb|clickhouse|cqlsh)\\b"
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
      quiet:
        - git commit -m 'DROP TABLE users, as psql showed no readers'
        - grep -v 'DROP TABLE users' dump.sql | psql app
        - psql app -c '\d users' && git commit -m 'Drop table users'
        - psql app -c "SELECT * FROM log WHERE query LIKE 'DROP TABLE %'"
        - psql app -c 'DELETE FROM users WHERE id = 7'
        - mysql -e 'SELECT TRUNCATE(1.25, 1)'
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
        - field: tool.input.command
          op: shell_regex
          pattern: '^((docker|podman|kubectl|oc|ssh)\b.*[ ''])?(\S*/)?mongo(sh)?( |$)'
        - field: tool.input.command
          op: regex
          pattern: '\bdb\b\S*\.(dropDatabase\(|drop\(|deleteMany\(\s*\{\s*\}\s*\))'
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
        - field: tool.input.command
          op: shell_regex
          pattern: '^((docker|podman|kubectl|oc|ssh)\b.*[ ''])?(\S*/)?(redis|valkey)-cli\b'
        - field: tool.input.command
          op: regex
          pattern: "-cli\\b([^|;&\\n]* [\"']?|.*<<(?s:.*)\\n\\s*)(?i:flush(all|db))\\b|\
            \\b(echo|printf) [^|;&]*(?i:flush(all|db))[^|;&]*\\|[^|;&]*-cli\\b"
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

  - id: reset-database
    target: tool
    tool: shell
    action: interrupt
    when:
      conditions:
        - any:
            - command: [prisma migrate reset, supabase db reset, mix ecto.drop, mix ecto.reset]
            - {command: prisma db push, flags: --force-reset}
            - {command: [rails, rake, php artisan], operand: '^(db:(drop|reset|purge|wipe)|migrate:(fresh|refresh|reset))$'}
            - command: [python manage.py flush, python3 manage.py flush, manage.py flush]
        - not: {field: tool.input.command, op: regex, pattern: '(_ENV|--env)=test'}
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
          unless_flags: --help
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
            - command: &kubectl-delete [kubectl delete, oc delete]
              operand: '(^|,)(ns|namespaces?|pvc?|persistentvolume(claim)?s?|crds?|customresourcedefinitions?|nodes?)($|[/,])'
              unless_flags: &rehearsal "--dry-run|--dryrun|--help"
            - {command: *kubectl-delete, flags: "-A|--all-namespaces", unless_flags: *rehearsal}
            - {command: *kubectl-delete, flags: --all, except_operands: '^(po|pods?|jobs?)$', unless_flags: *rehearsal}
    text: This deletes many cluster resources, or their data. Delete workloads by name, or ask the user.
    tests:
      fires:
        - kubectl delete namespace staging
        - kubectl --context prod delete ns/shop
        - kubectl delete pvc data-postgres-0
        - kubectl delete pods --all -A
        - kubectl delete deployments --all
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
                pulumi destroy, pulumi down, cdk destroy]
              unless_flags: "--help|--preview-only"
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
                file-system|hosted-zone|repository|secret|snapshot|stack|table|user-pool|volume))$"
              unless_flags: *rehearsal
            - command: [aws s3 rm, gsutil rm, gcloud storage rm]
              flags: "-r|-R|--recursive"
              unless_flags: *rehearsal
            - command:
                - aws s3 rb
                - gsutil rb
                - gcloud projects delete
                - gcloud compute disks delete
                - gcloud compute instances delete
                - gcloud container clusters delete
                - gcloud sql databases delete
                - gcloud sql instances delete
                - gcloud storage buckets delete
                - az aks delete
                - az group delete
                - az keyvault purge
                - az sql db delete
                - az sql server delete
                - az storage account delete
                - az vm delete
                - eksctl delete cluster
                - fly apps destroy
                - fly volumes destroy
                - gh repo delete
                - heroku apps:destroy
                - heroku pg:reset
              unless_flags: *rehearsal
    text: This deletes cloud resources and their data. List what would go, and let the user run it.
    tests:
      fires:
        - aws --region eu-west-1 ec2 terminate-instances --instance-ids i-0abc
        - aws rds delete-db-instance --db-instance-identifier shop
        - aws s3 rm s3://assets --recursive
        - aws s3 rb s3://assets --force
        - gcloud projects delete shop-prod
        - az group delete -n shop --yes
        - gh repo delete acme/shop --yes
      quiet:
        - aws s3 rm s3://assets/old.js
        - aws s3 rm s3://assets --recursive --dryrun
        - aws sqs delete-message --queue-url "$queue"
        - gcloud projects list
        - gh cache delete --all
