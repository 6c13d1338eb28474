//! Times whole hook processes, from spawn to exit, interleaved with an empty program so that a
//! busy moment slows all alike. Each reply is checked, so that a broken hook cannot look fast.

mod cases;
mod project;
mod rules;
mod site;

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use cases::Case;
use site::Result;

const WARM_UP: usize = 3;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [scratch, rounds] = arguments.as_slice() else {
        return Err("usage: bench SCRATCH ROUNDS; scripts/benchmark fills SCRATCH".into());
    };
    let mut cases = cases::all(Path::new(scratch))?;
    copy_programs_again(Path::new(scratch))?;
    let mut times = vec![Vec::new(); cases.len()];
    for round in 0..rounds.parse()? {
        for (case, times) in cases.iter_mut().zip(&mut times) {
            if round % case.every == 0 {
                for _ in 0..if round == 0 { WARM_UP } else { 0 } {
                    time(case, false)?;
                }
                times.push(time(case, true)?);
            }
        }
    }
    if Path::new(scratch).join(cases::GIT_STARTED).exists() {
        return Err("a call in an unchanged checkout started git".into());
    }
    let median = |times: &mut Vec<Duration>| {
        times.sort();
        times[times.len() / 2].as_secs_f64()
    };
    let medians: Vec<f64> = times.iter_mut().map(median).collect();
    println!("{:<56} {:>10} {:>8} {:>9}", "case", "median", "x empty", "memory");
    let mut tool_call = 0.0;
    for (case, median) in cases.iter().zip(&medians) {
        if case.label.starts_with(cases::WIRED_LINE) {
            tool_call += median;
        }
        let (millis, multiple, memory) = (median * 1e3, median / medians[0], peak_megabytes(case)?);
        println!("{:<56} {millis:>7.2} ms {multiple:>8.2} {memory:>6.1} MB", case.label);
    }
    let (label, millis) = ("all wired lines of one tool call", tool_call * 1e3);
    println!("{label:<56} {millis:>7.2} ms {:>8.2}", tool_call / medians[0]);
    Ok(())
}

/// Setting up takes minutes. A program that was idle meanwhile may have left the page cache, and is
/// slower to map once it has been read back. New copies put all in the same state.
fn copy_programs_again(scratch: &Path) -> Result<()> {
    for name in ["empty", "cc-toolgate", "style", "style-static", "style-baseline"] {
        let (program, copy) = (scratch.join(name), scratch.join("copy"));
        if program.exists() {
            fs::write(&copy, fs::read(&program)?)?;
            fs::set_permissions(&copy, program.metadata()?.permissions())?;
            fs::rename(copy, program)?;
        }
    }
    Ok(())
}

fn time(case: &mut Case, is_checked: bool) -> Result<Duration> {
    case.command.stdin(File::open(&case.payload)?);
    let start = Instant::now();
    let output = case.command.output()?;
    let time = start.elapsed();
    let reply = String::from_utf8(output.stdout)?;
    let is_expected = reply.contains(case.expected) && reply.is_empty() == case.expected.is_empty();
    if is_checked && !is_expected {
        return Err(format!("{}: unexpected reply {reply:?}", case.label).into());
    }
    Ok(time)
}

/// By GNU time, since a child of this process would start with this process's own peak.
fn peak_megabytes(case: &Case) -> Result<f64> {
    let Case { command, payload, .. } = case;
    let variables = command.get_envs().filter_map(|(name, value)| Some((name, value?)));
    let output = Command::new(std::env::var_os("GNU_TIME").unwrap_or("time".into()))
        .arg("--format=%M")
        .arg(command.get_program())
        .args(command.get_args())
        .env_clear()
        .envs(variables)
        .current_dir(command.get_current_dir().unwrap_or(Path::new(".")))
        .stdin(File::open(payload)?)
        .output()?;
    let report = String::from_utf8(output.stderr)?;
    Ok(report.lines().last().unwrap_or_default().parse::<f64>()? * 1024.0 / 1e6)
}
