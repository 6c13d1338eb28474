//! How hard the model is set to think.

use style_text::vocabulary;

vocabulary! {
    pub enum Tier {
        None = "none",
        Minimal = "minimal",
        Low = "low",
        Medium = "medium",
        High = "high",
        ExtraHigh = "xhigh",
        Max = "max",
        /// The model decides for itself; outside the order.
        Open = "open",
    }
}

#[derive(Debug, Clone)]
pub struct Effort {
    /// The harness's own word.
    pub raw: String,
    pub tier: Option<Tier>,
    /// Whether the tier is the user's guess rather than the codec's knowledge.
    pub approximate: bool,
}
