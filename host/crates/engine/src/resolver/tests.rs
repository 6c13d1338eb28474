use std::cell::RefCell;

use crate::Action::{Ask, Block, Inject, Interrupt, Warn};
use crate::Decision::{Deny, Pass};
use crate::*;

const EVERYTHING: Capabilities =
    Capabilities { context: true, notice: true, deny: true, ask: true, ..Capabilities::NONE };

/// A world with one session, in which every check is broken.
struct TestWorld {
    roots: Roots,
    disk: RecordedInputs,
    /// `None` where state cannot be kept.
    session: Option<RefCell<Session>>,
    capabilities: Capabilities,
    limit: usize,
    reply_id: Option<&'static str>,
}

impl World for TestWorld {
    fn roots(&self) -> &Roots {
        &self.roots
    }

    fn disk(&self) -> &dyn Disk {
        &self.disk
    }

    fn check(&self, _: &CheckRun) -> CheckResult {
        CheckResult::Broken("no shell".into())
    }

    fn reply_id(&self) -> Option<String> {
        self.reply_id.map(String::from)
    }

    fn with_session(&self, update: &mut dyn FnMut(&mut Session)) -> Result<(), WorldError> {
        let session = self.session.as_ref().ok_or_else(|| WorldError::new("read-only"))?;
        update(&mut session.borrow_mut());
        Ok(())
    }
}

impl TestWorld {
    fn new() -> Self {
        Self {
            roots: Roots::default(),
            disk: RecordedInputs::default(),
            session: Some(RefCell::default()),
            capabilities: EVERYTHING,
            limit: 1000,
            reply_id: None,
        }
    }

    fn evaluate(&self, event: &Event, rules: &[Rule]) -> Evaluation {
        let entries = Vec::from_iter(rules.iter().map(|rule| Entry {
            package: "p".into(),
            rule_id: rule.body.render(|_| None),
            kind: event.kind,
            capabilities: self.capabilities,
            rule: rule.clone(),
        }));
        let cx = EventContext::new(event, self, false);
        let cap = Cap { limit: self.limit, unit: Unit::Bytes };
        run(&Vec::from_iter(&entries), &cx, self.capabilities, cap, &TrackedState::default())
    }

    fn on_call(&self, rules: &[Rule]) -> Verdict {
        self.evaluate(&call(), rules).verdict
    }

    fn on_stop(&self, rules: &[Rule]) -> Verdict {
        self.evaluate(&Event::new(Kind::Stop, ""), rules).verdict
    }

    fn next_turn(&self) {
        let prompt = Some(Prompt { text: String::new(), from_user: true });
        self.evaluate(&Event { prompt, ..Event::new(Kind::PromptSubmitted, "") }, &[]);
    }
}

fn call() -> Event {
    let tool = Some(ToolCall {
        exit_code: None,
        name: "tool".into(),
        categories: Vec::new(),
        id: None,
        parent_id: None,
        input: "{}".into(),
        output: None,
        script: None,
        mcp: None,
        files: Vec::new(),
    });
    Event { tool, ..Event::new(Kind::ToolPre, "") }
}

/// A rule that matches every event, and is named after its text.
fn rule(action: Action, text: &str) -> Rule {
    Rule {
        target: Target::Event(Vec::new()),
        action,
        repeat: Repeat::Session,
        refresh: None,
        reinject_on_compact: false,
        sources: Vec::new(),
        fail: Fail::Ask,
        max_blocks: 2,
        when: When { agents: Agents { any: true, ..Agents::default() }, ..When::default() },
        body: Template(vec![Part::Text(text.into())]),
        model_text: None,
        effect: crate::Effect::None,
        cites: false,
        excepted_commands: Vec::new(),
        wrappers: Vec::new(),
    }
}

fn failing(action: Action, fail: Fail) -> Rule {
    let mut rule = Rule { fail, ..rule(action, "r") };
    let check = Check { command: "c".into(), holds_on_success: true, timeout_seconds: 1 };
    rule.when.conditions.push(Condition::Check(check));
    rule
}

#[test]
fn every_action_that_is_settled_here_fires() {
    let actions = <Action as style_text::Vocabulary>::ALL.iter();
    for &action in actions.filter(|action| !action.properties().amends) {
        let evaluation = TestWorld::new().evaluate(&call(), &[rule(action, "a")]);
        assert!(evaluation.traces[0].fired(), "{action}");
        assert_eq!(evaluation.verdict.decision != Pass, action.is_guard(), "{action}");
    }
}

#[test]
fn a_block_outranks_an_interrupt_which_outranks_an_ask() {
    for (actions, decision, reason, context) in [
        (&[Inject, Ask, Interrupt, Block][..], Deny, Some("block"), None),
        (&[Block, Interrupt, Ask, Inject], Deny, Some("block"), None),
        (&[Inject, Ask, Interrupt], Deny, Some("interrupt"), None),
        (&[Inject, Ask], Decision::Ask, Some("ask"), Some("inject")),
        (&[Warn, Inject], Pass, None, Some("warn\n\ninject")),
    ] {
        let rules = Vec::from_iter(actions.iter().map(|action| rule(*action, &action.to_string())));
        let verdict = TestWorld::new().on_call(&rules);
        let got = (verdict.decision, verdict.reason.as_deref(), verdict.context.as_deref());
        assert_eq!(got, (decision, reason, context), "{actions:?}");
    }
}

#[test]
fn an_ask_refuses_where_nobody_can_be_asked() {
    let capabilities = Capabilities { ask: false, ..EVERYTHING };
    let world = TestWorld { capabilities, ..TestWorld::new() };
    let verdict = world.on_call(&[rule(Ask, "a"), rule(Inject, "b")]);
    assert_eq!((verdict.decision, verdict.context), (Deny, None));
}

#[test]
fn what_was_outranked_still_fires_later() {
    let world = TestWorld::new();
    let rules = [rule(Inject, "a"), rule(Interrupt, "b"), rule(Block, "c")];
    let refused = world.evaluate(&call(), &rules);
    assert_eq!(refused.traces[0].step(Stage::Block), StageResult::BlockPrecedence);
    assert_eq!(world.on_call(&rules[..2]).reason.as_deref(), Some("b"));
    assert_eq!(world.on_call(&rules[..2]).context.as_deref(), Some("a"));
}

#[test]
fn guards_that_always_apply_ignore_repeat_and_give_a_reason_once() {
    for action in [Block, Ask] {
        let world = TestWorld::new();
        let rules = [rule(action, "a"), rule(action, "b"), rule(action, "a")];
        for _ in 0..2 {
            assert_eq!(world.on_call(&rules).reason.as_deref(), Some("a\nb"), "{action}");
        }
    }
}

#[test]
fn guidance_repeats_as_its_rule_says() {
    // Two calls in each of three turns.
    for (repeat, refresh, expected) in [
        (Repeat::Every, None, "++++++"),
        (Repeat::Turn, None, "+-+-+-"),
        (Repeat::Session, None, "+-----"),
        (Repeat::Session, Some(2), "+---+-"),
    ] {
        let (world, rules) = (TestWorld::new(), [Rule { repeat, refresh, ..rule(Inject, "a") }]);
        let mut said = String::new();
        for _ in 0..3 {
            world.next_turn();
            for _ in 0..2 {
                said.push(if world.on_call(&rules).context.is_some() { '+' } else { '-' });
            }
        }
        assert_eq!(said, expected, "{repeat} {refresh:?}");
    }
}

#[test]
fn each_agent_is_told_once() {
    let (world, rules) = (TestWorld::new(), [rule(Inject, "a")]);
    let is_told = [None, Some("sub"), None, Some("sub")].map(|agent| {
        let event = Event { agent_id: agent.map(String::from), ..call() };
        world.evaluate(&event, &rules).verdict.context.is_some()
    });
    assert_eq!(is_told, [true, true, false, false]);
}

#[test]
fn text_without_room_waits_and_text_that_never_fits_holds_nothing_up() {
    let world = TestWorld { limit: 6, ..TestWorld::new() };
    let rules = ["too long", "aaa", "bb", "c"].map(|text| rule(Inject, text));
    for expected in [Some("aaa"), Some("bb\n\nc"), None] {
        assert_eq!(world.on_call(&rules).context.as_deref(), expected);
    }
}

#[test]
fn an_interrupt_refuses_every_call_of_one_reply_and_passes_the_next() {
    let mut world = TestWorld::new();
    for (reply_id, decision) in [("1", Deny), ("1", Deny), ("2", Pass)] {
        world.reply_id = Some(reply_id);
        assert_eq!(world.on_call(&[rule(Interrupt, "a")]).decision, decision);
    }
}

#[test]
fn a_stop_is_refused_at_most_max_blocks_times_a_turn() {
    let (world, rules) = (TestWorld::new(), [rule(Block, "a")]);
    assert_eq!([(); 3].map(|()| world.on_stop(&rules).decision), [Deny, Deny, Pass]);
    world.next_turn();
    assert_eq!(world.on_stop(&rules).decision, Deny);
}

#[test]
fn without_state_calls_are_still_refused_and_stops_are_not() {
    let world = TestWorld { session: None, ..TestWorld::new() };
    let interrupted = world.evaluate(&call(), &[rule(Interrupt, "a")]);
    assert!(interrupted.verdict.reason.unwrap().contains("a retry will be refused too"));
    assert_eq!(interrupted.state_failure, None);
    assert_eq!(world.on_stop(&[rule(Block, "a")]).decision, Pass);
    let guided = world.evaluate(&call(), &[rule(Inject, "a")]);
    assert_eq!(guided.verdict.context.as_deref(), Some("a"));
    assert_eq!(guided.state_failure.as_deref(), Some("read-only"));
}

#[test]
fn a_rule_that_cannot_be_evaluated_does_as_its_fail_says() {
    for (action, fail, decision) in [
        (Block, Fail::Closed, Deny),
        (Inject, Fail::Closed, Deny),
        (Block, Fail::Ask, Decision::Ask),
        (Inject, Fail::Ask, Pass),
        (Block, Fail::Open, Pass),
    ] {
        let verdict = TestWorld::new().on_call(&[failing(action, fail)]);
        assert_eq!(verdict.decision, decision, "{action} {fail}");
    }
}

#[test]
fn the_user_hears_once_of_a_rule_that_was_not_applied() {
    let (world, rules) = (TestWorld::new(), [failing(Block, Fail::Open)]);
    let notice = "style: the rule p/r was not applied: succeeds `c`: no shell.";
    assert_eq!(world.on_call(&rules).notice.as_deref(), Some(notice));
    assert_eq!(world.on_call(&rules).notice, None);
}
