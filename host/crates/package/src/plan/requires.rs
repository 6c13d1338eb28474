//! Holds a package's `requires` against the versions that are installed.

use semver::{Comparator, Version};
use style_text::diagnostic::{Code, Diagnostic};

use super::placement::Placement;
use super::{Setup, Status};
use crate::Header;

const RUNTIME_VERSION: &str = env!("CARGO_PKG_VERSION");

/// How a harness whose version nobody knows is treated.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum UnknownVersion {
    MeetsAll,
    MeetsNone,
}

/// A requirement that does not hold, and so keeps the whole package out.
pub(super) struct Unmet {
    status: Status,
    reason: String,
    pub diagnostic: Diagnostic,
}

impl Unmet {
    pub(super) fn find(header: &Header, setup: &Setup, unknown: UnknownVersion) -> Option<Self> {
        Self::of_runtime(header).or_else(|| Self::of_harness(header, setup, unknown))
    }

    /// What becomes of each of the package's rules and native hooks.
    pub(super) fn placement(&self) -> Placement {
        Placement::nowhere(self.status, &self.reason)
    }

    fn of_runtime(header: &Header) -> Option<Self> {
        let (wanted, span) = header.runtime.as_ref()?;
        if meets(RUNTIME_VERSION, wanted) {
            return None;
        }
        let reason = format!("{} needs style {wanted}, and this is {RUNTIME_VERSION}", header.name);
        let diagnostic = Diagnostic::error(Code::RuntimeVersion, &reason).at(span);
        Some(Self { status: Status::InstallError, reason, diagnostic })
    }

    fn of_harness(header: &Header, setup: &Setup, unknown: UnknownVersion) -> Option<Self> {
        let wanted = header.harness_versions.get(&setup.manifest.id)?;
        let found = match setup.version {
            Some(version) if meets(version, wanted) => return None,
            Some(version) => format!("this is {version}"),
            None if unknown == UnknownVersion::MeetsAll => return None,
            None => "its version could not be detected".into(),
        };
        let reason =
            format!("{} needs {} {wanted}, and {found}", header.name, setup.manifest.title);
        let message = format!("{reason}, so that harness is skipped");
        let diagnostic = Diagnostic::warning(Code::HarnessVersion, message).at(&header.span);
        Some(Self { status: Status::Skipped, reason, diagnostic })
    }
}

/// A pre-release also counts as the release that it leads to.
fn meets(version: &str, wanted: &Comparator) -> bool {
    let Ok(version) = Version::parse(version) else {
        return false;
    };
    let release = Version::new(version.major, version.minor, version.patch);
    wanted.matches(&version) || wanted.matches(&release)
}
