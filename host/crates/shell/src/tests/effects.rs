//! Where files' content goes, which folders are wiped, and what databases are told.

use super::{check, listed};
use crate::{Exposure, Fate, Portion, analyze};

fn describe(Exposure { path, fate }: &Exposure) -> String {
    match fate {
        Fate::Shown(Portion::Keys(keys)) => format!("show {} of {}", keys.join(" "), path.text),
        Fate::Shown(_) => format!("show {}", path.text),
        Fate::Sent => format!("send {}", path.text),
        Fate::Copied { to, .. } => format!("copy {} to {}", path.text, to.text),
    }
}

#[test]
fn exposures() {
    check(include_str!("exposures.txt"), |script| {
        let mut exposures = analyze(script).exposures;
        exposures.dedup();
        listed(exposures.iter().map(describe))
    });
}

#[test]
fn wipes() {
    let table = "\
rm -r a b/*; rm c d/* ⇒ a ¦ b/ ¦ d/
rm -r /* ./.* ⇒ / ¦ ./
cd a; rm -r * ⇒ a/./ or .
cd a && rm -r * ⇒ a/./
find a -type f -delete; find b ! -name c -exec rm {} + ⇒ a/ ¦ b/
find a -name b -delete; find c -mtime +1 | xargs rm ⇒
mv a b; git rm -r .; ssh h rm -r c ⇒";
    check(table, |script| {
        listed(analyze(script).wipes.into_iter().map(|wipe| match wipe.if_cd_fails {
            Some(instead) => format!("{} or {}", wipe.path.text, instead.text),
            None => wipe.path.text,
        }))
    });
}

#[test]
fn queries() {
    let table = r#"
psql a -c "/* b */ select 'c;d';  drop⏎ table e -- f" ⇒ sql: select '' ¦ sql: drop table e
mysql a -e'use b' <<< 'use c' ⇒ sql: use b ¦ sql: use c
printf '\\c a\nuse b' > f; psql --file=f ⇒ sql: use b
psql a -c 'begin; truncate b; rollback; create table c (d int); drop table c, b' ⇒ sql: create table c (d int) ¦ sql: drop table c, b
psql a -c 'create table if not exists b (); drop table b' ⇒ sql: create table if not exists b () ¦ sql: drop table b
psql a_test -c 'drop table b'; sqlite3 :memory: 'drop table b'; psql a -c 'drop table tmp_b' ⇒
psql -U test -h tmp a -c 'drop table b' ⇒ sql: drop table b
redis-cli -n 1 flushdb; mongosh a --eval 'db.b.drop()' ⇒ redis: flushdb ¦ mongo: db.b.drop()"#;
    check(table, |script| listed(analyze(script).queries));
}
