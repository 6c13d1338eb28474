//! What the codec carries from one event to the next.

use serde_json::{Value, json};

use super::{PASS, Session, context, refusal};

const GATE: &str = "target: event, event: stop, action: block, max_blocks: 1, text: Go on.";

impl Session {
    /// With guidance before the commands `a` and `b`.
    fn guided(more: &[&str]) -> Self {
        let [a, b] = ["a", "b"].map(|name| {
            format!(
                "target: tool, tool: shell, at: before, text: Before {name}., when: \
                {{conditions: [{{field: tool.input.command, op: equals, pattern: {name}}}]}}"
            )
        });
        Self::under(&[&[a.as_str(), &b], more].concat())
    }

    fn before(&self, command: &str) -> String {
        self.send("BeforeTool-shell", shell(command))
    }

    fn after(&self, command: &str) -> String {
        self.send("AfterTool-shell", shell(command))
    }

    fn prompt(&self, text: &str) -> String {
        self.send("BeforeAgent-plain", json!({"prompt": text}))
    }

    /// Whether the stop is refused. `said` is all of the turn's text.
    fn refuses_stop(&self, time: &str, said: &str) -> bool {
        let stop = json!({"timestamp": time, "prompt_response": said});
        self.send("AfterAgent-plain", stop) == refusal("Go on.")
    }
}

fn shell(command: &str) -> Value {
    json!({"tool_input": {"command": command}})
}

fn after_tool(text: &str) -> String {
    context("AfterTool", text)
}

#[test]
fn held_context_arrives_once_after_its_own_call() {
    let session = Session::guided(&[]);
    assert_eq!(["a", "b"].map(|call| session.before(call)), [PASS; 2]);
    assert_eq!(
        ["c", "b", "b", "a"].map(|call| session.after(call)),
        [PASS, &after_tool("Before b."), PASS, &after_tool("Before a.")]
    );
}

#[test]
fn held_context_precedes_what_is_said_after_the_call() {
    let session = Session::guided(&["target: tool, tool: shell, text: After."]);
    session.before("a");
    assert_eq!(session.after("a"), after_tool("Before a.\n\nAfter."));
}

#[test]
fn the_context_of_a_call_that_never_ran_comes_with_the_next_prompt() {
    let session = Session::guided(&[]);
    session.before("a");
    assert_eq!(session.prompt("Next."), context("BeforeAgent", "Before a."));
    assert_eq!(session.after("a"), PASS);
}

#[test]
fn overlapping_calls_each_keep_their_context() {
    // Neither hook gets past this check until both have reached it.
    let meet = "target: tool, tool: shell, at: before, text: Never., when: {conditions: [{fails: \
        'touch met.$$; until set -- met.*; [ $# = 2 ]; do sleep 0.01; done'}]}";
    let session = &Session::guided(&[meet]);
    std::thread::scope(|scope| {
        for call in ["a", "b"] {
            scope.spawn(move || assert_eq!(session.before(call), PASS));
        }
    });
    assert_eq!(
        ["a", "b"].map(|call| session.after(call)),
        ["Before a.", "Before b."].map(after_tool)
    );
}

#[test]
fn our_refusal_of_a_stop_is_not_the_users_prompt() {
    let each_turn = "target: tool, tool: shell, repeat: turn, text: A.";
    let session = Session::under(&[GATE, each_turn]);
    assert_eq!(session.after("a"), after_tool("A."));
    assert!(session.refuses_stop("1", "One."));
    session.prompt("Another hook's reason.\nGo on.");
    assert_eq!(session.after("a"), PASS);
    assert!(!session.refuses_stop("2", "One."));
    session.prompt("Go on.");
    assert_eq!(session.after("a"), after_tool("A."));
    assert!(session.refuses_stop("3", "One."));
}

#[test]
fn another_hooks_refusal_does_not_renew_max_blocks() {
    let session = Session::under(&[GATE]);
    assert!(session.refuses_stop("1", "One."));
    session.prompt("Another hook's reason.");
    assert!(!session.refuses_stop("2", "One.\nTwo."));
}

#[test]
fn text_that_was_refused_is_not_judged_again() {
    let gate = "target: event, event: stop, action: block, text: Go on., \
        when: {conditions: [{fails: '! grep -q TODO'}]}";
    let session = Session::under(&[gate]);
    assert!(session.refuses_stop("1", "A TODO."));
    session.prompt("Go on.");
    assert!(!session.refuses_stop("2", "A TODO.\nDone."));
}
