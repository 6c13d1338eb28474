//! Where the hook applies one set of rules.

use std::sync::Arc;

use style_engine::Roots;
use style_store::checkouts::ProjectCheckout;
use style_store::{Home, Place, ScopeData};

use crate::{SingleCheckout, roots};

/// A place, and whether the session works there.
#[derive(Clone)]
pub struct RuleLocation {
    pub place: Place,
    /// Whether the session works there. If not, its call only touches files there.
    pub has_session: bool,
    /// `None` in the user's scope.
    pub checkout: Option<Arc<SingleCheckout>>,
}

impl RuleLocation {
    pub const USER: Self = Self { place: Place::USER, has_session: true, checkout: None };

    pub fn of_session(home: &Home, checkout: ProjectCheckout) -> Self {
        Self::in_checkout(home, checkout, true)
    }

    pub fn of_touched_files(home: &Home, checkout: ProjectCheckout) -> Self {
        Self::in_checkout(home, checkout, false)
    }

    fn in_checkout(home: &Home, checkout: ProjectCheckout, has_session: bool) -> Self {
        let place = checkout.place.clone();
        let checkout = Some(Arc::new(SingleCheckout::new(home, checkout, has_session)));
        Self { place, has_session, checkout }
    }

    pub fn project_checkout(&self) -> Option<&ProjectCheckout> {
        Some(&self.checkout.as_ref()?.checkout)
    }

    /// `None` in the user's scope, where the roots depend on the event.
    pub fn roots(&self, home: &Home, scope_data: &ScopeData) -> Option<Roots> {
        let single = self.checkout.clone()?;
        let roots = roots::all(single.checkout.root.clone(), home, scope_data);
        Some(Roots { checkouts: Some(single), ..roots })
    }
}
