//! Programs that run a command in a container or on another machine.

use super::wrappers::with_assignments;
use super::{Launch, Launched, Mount, is_known_program};
use crate::options::{Invocation, is_in_table};
use crate::word::{Word, program};

const CONTAINER_SUBCOMMANDS: [&str; 6] =
    ["exec", "run", "compose exec", "compose run", "container exec", "container run"];

pub(super) fn launch(words: &[Word]) -> Option<Launch> {
    let launch = match program(words) {
        "docker" | "podman" | "nerdctl" | "docker-compose" | "podman-compose" => {
            container(&Invocation::parse(words))?
        }
        "kubectl" | "oc" => pod(words)?,
        "ssh" => ssh(words)?,
        "gcloud" => {
            let words = Invocation::parse_with(words, &["--command".into()]);
            Launch::script(words.value("--command")?.clone())
        }
        "fly" | "flyctl" | "vagrant" => {
            let call = Invocation::parse_with(words, &["-c|-C|--command".into()]);
            call.after("ssh")?;
            Launch::script(call.value("-c|-C|--command")?.clone())
        }
        _ => return None,
    };
    // Whatever its own start is, it is none of our folders.
    let start = launch.directory.clone().filter(|start| start.text().starts_with('/'));
    let directory = start.or(Some(Word::unresolved("$WORKDIR")));
    Some(Launch { is_remote: true, clears_environment: true, directory, ..launch })
}

fn container(call: &Invocation) -> Option<Launch> {
    let operands = CONTAINER_SUBCOMMANDS.iter().find_map(|subcommand| call.after(subcommand))?;
    let arguments = operands.get(1..)?;
    let entrypoint = match call.value("--entrypoint") {
        Some(program) => Some(program.clone()).filter(|program| !program.text().is_empty()),
        None if call.after("run").is_some() => program_of_image(operands.first()?, arguments),
        None => None,
    };
    let words = Vec::from_iter(entrypoint.into_iter().chain(arguments.iter().cloned()));
    let assignments = call.values("-e|--env").cloned().collect();
    let mounts = call.values("-v|--volume").filter_map(bind_mount).collect();
    let directory = call.value("-w|--workdir").cloned();
    Some(Launch { assignments, mounts, directory, ..Launch::command(&words) })
}

/// An image that is named after a program, such as `alpine/git`, gives its arguments to that one.
fn program_of_image(image: &Word, arguments: &[Word]) -> Option<Word> {
    let name = image.text().rsplit('/').next()?.split(':').next()?.trim_end_matches("-cli");
    let has_own_program = arguments.is_empty() || is_known_program(program(arguments));
    let is_interpreter = matches!(name, "bash" | "busybox" | "node" | "php" | "python" | "ruby");
    (is_in_table(name) && !is_interpreter && !has_own_program).then(|| Word::literal(name))
}

/// `PATH:INSIDE[:OPTIONS]`. A source that is no path names a volume.
fn bind_mount(volume: &Word) -> Option<Mount> {
    let mut parts = volume.split(|c| c == ':');
    let (ours, inside) = (parts.next()?, parts.next()?);
    let is_path = ours.text().starts_with(['/', '.', '~', '$']);
    is_path.then(|| Mount { ours, inside: inside.text().trim_end_matches('/').into() })
}

fn pod(words: &[Word]) -> Option<Launch> {
    let call = Invocation::parse(words);
    let operands = ["exec", "run", "debug", "rsh"].iter().find_map(|verb| call.after(verb))?;
    Some(with_assignments(match call.options_end() {
        Some(start) => words.get(start..)?,
        None => operands.get(1..)?,
    }))
}

/// Options may follow the host too. The remote shell gets the rest as one line.
fn ssh(words: &[Word]) -> Option<Launch> {
    let from_host = Invocation::parse(words).operands().to_vec();
    let call = Invocation::parse(&[&words[..1], from_host.get(1..)?].concat());
    Some(match call.operands() {
        [] => Launch::new(Launched::ScriptOnStdin, &[]),
        line => Launch::script(Word::join(line, " ")),
    })
}
