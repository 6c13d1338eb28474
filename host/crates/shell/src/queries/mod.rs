//! What a command tells a database to do.

mod sql;

use crate::options::Invocation;
use crate::word::{Word, is_listed, program};

const SQL_CLIENTS: &str =
    "beeline clickhouse clickhouse-client cqlsh duckdb litecli mariadb mycli mysql
    mysqlsh pgcli psql snowsql spark-sql sqlcmd sqlite sqlite-utils sqlite3 sqlplus trino usql";
/// Programs that are a SQL client when they have this word.
const SQL_SUBCOMMANDS: [(&str, &str); 14] = [
    ("artisan", "db"),
    ("bq", "query"),
    ("cockroach", "sql"),
    ("django-admin", "dbshell"),
    ("dolt", "sql"),
    ("heroku", "pg:psql"),
    ("manage.py", "dbshell"),
    ("prisma", "execute"),
    ("rails", "dbconsole"),
    ("snow", "sql"),
    ("supabase", "query"),
    ("turso", "shell"),
    ("wp", "query"),
    ("wrangler", "execute"),
];

#[derive(Clone, Copy)]
pub(crate) enum QueryLanguage {
    Sql,
    Mongo,
    Redis,
}

impl QueryLanguage {
    /// The language of a database's client, unless it works on a database that is made to be lost.
    pub(crate) fn of(words: &[Word]) -> Option<Self> {
        let name = program(words);
        let mut subcommands = SQL_SUBCOMMANDS.iter().filter(|(program, _)| *program == name);
        let language = match name {
            "mongo" | "mongosh" => Self::Mongo,
            "redis-cli" | "valkey-cli" | "keydb-cli" => return Some(Self::Redis),
            _ if is_listed(SQL_CLIENTS, name) => Self::Sql,
            _ if subcommands.any(|(_, verb)| words.iter().any(|word| word.text() == *verb)) => {
                Self::Sql
            }
            _ => return None,
        };
        if uses_scratch_database(words) { None } else { Some(language) }
    }

    /// `inputs` are its standard input and the files that it runs, as far as they are known.
    pub(crate) fn queries(self, words: &[Word], inputs: &[Word]) -> Vec<String> {
        let arguments = words[1..].iter().map(|word| without_option(word.text()));
        let inputs = inputs.iter().map(Word::text).filter(|text| !text.is_empty());
        match self {
            Self::Sql => {
                let code = arguments.filter(|text| text.contains(char::is_whitespace));
                sql::statements(code.chain(inputs))
                    .iter()
                    .map(|text| format!("sql: {text}"))
                    .collect()
            }
            Self::Mongo => {
                let code = arguments.filter(|text| text.contains('(')).chain(inputs);
                code.map(|text| format!("mongo: {}", on_one_line(text))).collect()
            }
            Self::Redis => {
                let given = Word::join(Invocation::parse(words).operands(), " ");
                let lines = [given.text()].into_iter().chain(inputs.flat_map(str::lines));
                lines
                    .filter(|line| !line.is_empty())
                    .map(|line| format!("redis: {}", line.trim()))
                    .collect()
            }
        }
    }
}

fn on_one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// The value in `--command=VALUE` or `-eVALUE`.
fn without_option(argument: &str) -> &str {
    match argument.strip_prefix("--") {
        Some(long) if long.starts_with(char::is_alphabetic) => {
            long.split_once('=').unwrap_or_default().1
        }
        None if argument.starts_with('-') => argument.get(2..).unwrap_or(""),
        _ => argument,
    }
}

fn uses_scratch_database(words: &[Word]) -> bool {
    let call = Invocation::parse(words);
    let named = call.value("-d|--dbname|-D|--database").or(call.operands().first());
    let name = named.map(Word::text).filter(|name| !name.contains(char::is_whitespace));
    match (program(words), name) {
        ("sqlite3" | "duckdb", None) => {
            named.is_none_or(|word| word.has_blank() && call.has_flag("-c"))
        }
        (_, None) => false,
        (_, Some(name)) => {
            let in_tmp = name.strip_prefix("/tmp/");
            let last = name.split('?').next().unwrap_or(name).rsplit('/').next().unwrap_or(name);
            matches!(name, ":memory:" | "")
                || in_tmp.is_some_and(|rest| !rest.contains('/') || rest.contains("XXX"))
                || is_scratch_name(last)
        }
    }
}

/// As in `app_test` or `tmp_import`.
fn is_scratch_name(name: &str) -> bool {
    let mut parts = name.split(|c: char| !c.is_ascii_alphabetic());
    !name.starts_with('$')
        && parts.any(|part| is_listed("scratch temp test testdb tmp", &part.to_ascii_lowercase()))
}
