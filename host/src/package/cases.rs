//! PLACEHOLDER

use super::report::Report;
use super::target::Seat;
use super::yaml::Node;
use crate::engine::When;

#[derive(Debug, Default)]
pub struct Tests {}

pub(super) fn read(node: Option<&Node>, _: Option<&Seat>, _: &When, report: &mut Report) -> Tests {
    node.and_then(|node| report.record(node, &["fires", "quiet"]));
    Tests {}
}
