//! The `earlier` condition.

use std::fmt;

use super::{Evaluator, MatchResult, NO_SESSION};
use crate::session::{History, Marks, Moment};
use crate::watches::watched_root;
use crate::{Activity, Boundary, Condition, Earlier, Occurrence, WorldError};

/// The time of the call at hand, and that of writes which are found on the disk before it.
const NOW: u64 = u64::MAX;
const JUST_NOW: u64 = NOW - 1;

/// What in the history decides.
#[derive(PartialEq)]
enum Finding {
    Happened {
        is_in_this_call: bool,
    },
    Never,
    /// The command ran late enough, but no exit status shows how it ended.
    Unproved,
    OtherResult,
    BeforeTurn,
    BeforeCall,
    /// It came before this.
    Outdated(String),
    /// The session's state was lost.
    Unknown,
}

impl Finding {
    fn holds(&self) -> bool {
        matches!(self, Self::Happened { .. } | Self::Unknown)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Happened { is_in_this_call: true } => f.write_str("yes, earlier in this call"),
            Self::Happened { .. } => f.write_str("yes, before this event"),
            Self::Never => f.write_str("no, not in this session"),
            Self::Unproved => f.write_str("no, it ran but no exit status shows how it ended"),
            Self::OtherResult => f.write_str("no, its last run ended the other way"),
            Self::BeforeTurn => f.write_str("no, only before the user's last prompt"),
            Self::BeforeCall => f.write_str("no, only in an earlier call"),
            Self::Outdated(by) => write!(f, "no, only before {by}"),
            Self::Unknown => f.write_str("it may have, since the session's state was lost"),
        }
    }
}

impl Evaluator<'_, '_> {
    pub(super) fn earlier(&self, earlier: &Earlier) -> MatchResult {
        if !self.cx.world.is_in_session() {
            return MatchResult::Missing(NO_SESSION.into());
        }
        match self.finding(earlier) {
            Ok(finding) => {
                self.note_history(|| format!("{earlier}: {finding}"));
                let holds = finding.holds() || (self.assumes_proof && finding == Finding::Unproved);
                self.true_if(holds, || format!("{earlier}: {finding}"))
            }
            Err(error) => MatchResult::error(error),
        }
    }

    /// For a rule that has matched: how to run a command, if proof that it passed is all that lacks.
    pub(crate) fn advice_on_proof(&self) -> Option<String> {
        let when = &self.entry.rule.when;
        let trial = Self { assumes_proof: true, ..Self::new(self.cx, self.entry, self.file) };
        trial.is_negated.set(true);
        let test = when.leaves().into_iter().find_map(|leaf| match leaf {
            Condition::Earlier(earlier) if earlier.what.passed == Some(true) => {
                let Activity::Command(test) = &earlier.what.activity else { return None };
                (trial.finding(earlier).ok()? == Finding::Unproved).then_some(test)
            }
            _ => None,
        })?;
        trial.is_negated.set(false);
        // A check or a plugin is not run a second time.
        if !when.runs_code() && trial.conditions() == MatchResult::True {
            return None;
        }
        Some(format!(
            "A run of `{}` counts only if its exit status is the call's: run it in the foreground \
             to its end, with no `|`, `;` or `||` after it.",
            test.commands.first()?.join(" ")
        ))
    }

    fn finding(&self, earlier: &Earlier) -> Result<Finding, WorldError> {
        let history = self.cx.history()?;
        self.at_deciding_place(|place| self.finding_at(place, earlier, history), Finding::holds)
    }

    fn finding_at(
        &self,
        place: usize,
        earlier: &Earlier,
        history: &History,
    ) -> Result<Finding, WorldError> {
        let Occurrence { activity, passed } = &earlier.what;
        let marks = self.marks_at(place, activity, history, false)?;
        let Some(last) = marks.last else {
            let is_unknown = history.may_lack_anything()
                && !earlier.since.contains(&Boundary::Call)
                && self.takes_gaps_as_a_match();
            return Ok(if is_unknown { Finding::Unknown } else { Finding::Never });
        };
        // A pass is worth nothing once the same command has failed.
        let proved = marks.of_result(*passed).filter(|moment| {
            *passed != Some(true) || marks.failed.is_none_or(|failed| moment.is_after(failed))
        });
        if let Some(moment) = proved
            && self.outdated(moment, place, earlier, history)?.is_none()
        {
            return Ok(Finding::Happened { is_in_this_call: moment.start == NOW });
        }
        Ok(match self.outdated(last, place, earlier, history)? {
            Some(finding) => finding,
            None if marks.passed == Some(last) || marks.failed == Some(last) => {
                Finding::OtherResult
            }
            None => Finding::Unproved,
        })
    }

    /// The first boundary that did not come before this moment.
    fn outdated(
        &self,
        moment: Moment,
        place: usize,
        earlier: &Earlier,
        history: &History,
    ) -> Result<Option<Finding>, WorldError> {
        for boundary in &earlier.since {
            let Occurrence { activity, passed } = match boundary {
                Boundary::Last(occurrence) => occurrence,
                Boundary::Turn if moment.start <= history.turn_start => {
                    return Ok(Some(Finding::BeforeTurn));
                }
                Boundary::Call if moment.start != NOW => return Ok(Some(Finding::BeforeCall)),
                Boundary::Turn | Boundary::Call => continue,
            };
            // What is on the disk now came before all of this call.
            let marks = match moment.start {
                NOW => self.add_this_call(Marks::default(), place, activity),
                _ => self.marks_at(place, activity, history, true)?,
            };
            let Some(last) = marks.of_result(*passed) else { continue };
            // A command comes after what it writes itself.
            let is_own_write =
                activity.is_write() && (last.start, last.step) == (moment.start, moment.step);
            if !moment.is_after(last) && !is_own_write {
                return Ok(Some(Finding::Outdated(match marks.file {
                    Some(file) => format!("{} was written", style_text::excerpt(&file)),
                    None => format!("the last {activity}"),
                })));
            }
        }
        Ok(None)
    }

    /// What is on record, what the disk shows since, and what the call does before `place`.
    fn marks_at(
        &self,
        place: usize,
        activity: &Activity,
        history: &History,
        is_boundary: bool,
    ) -> Result<Marks, WorldError> {
        let mut marks = history.marks.get(&activity.key()).cloned().unwrap_or_default();
        if let Activity::Write(paths) = activity {
            let (root, roots) = (watched_root(self.cx), self.cx.world.roots());
            match history.tree(&root).and_then(|tree| tree.latest.as_ref()) {
                Some(latest) => {
                    let changes =
                        latest.changes(&root, &self.cx.watched_paths().written, self.cx.world)?;
                    if let Some(file) =
                        changes.iter().find(|file| paths.contains(file, false, roots))
                    {
                        marks.note_write(Moment::at(JUST_NOW), roots.display(file));
                    }
                }
                // What came before was done in another checkout.
                None if is_boundary => marks.note(Moment::at(JUST_NOW), None),
                None => {}
            }
        }
        Ok(self.add_this_call(marks, place, activity))
    }

    fn add_this_call(&self, mut marks: Marks, place: usize, activity: &Activity) -> Marks {
        let Some(script) = self.cx.script() else { return marks };
        let reach = script.analysis.commands.get(place).and_then(|command| command.reach());
        for sighting in activity.sightings(self.cx) {
            let steps = [*sighting.steps.end(), *sighting.steps.start()];
            let Some(step) = steps.into_iter().find(|step| *step <= place) else { continue };
            let moment = Moment { step, ..Moment::at(NOW) };
            match (sighting.file, sighting.command) {
                (Some(file), _) if activity.is_write() => {
                    marks.note_write(moment, self.cx.world.roots().display(&file))
                }
                (_, Some(command)) => {
                    marks.note(moment, script.analysis.proofs.result_of(command, reach))
                }
                _ => marks.note(moment, None),
            }
        }
        marks
    }
}
