//! Tells the engine which checkouts a file lies in.

mod all;
mod dir_cache;
mod single;

use std::path::Path;

pub(crate) use all::AllCheckouts;
pub use single::SingleCheckout;
use style_store::project;
use style_sys::git::is_work_tree_top;

fn is_checkout_root(dir: &Path) -> bool {
    is_work_tree_top(dir) || project::path_in(dir).exists()
}
