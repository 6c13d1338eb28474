//! Surroundings with no rules in them, for finding out which files a call touches.

use style_engine::{Disk, Roots, World};
use style_store::Home;

use crate::RealDisk;

pub struct EmptyWorld<'a> {
    home: &'a Home,
    roots: Roots,
}

impl<'a> EmptyWorld<'a> {
    pub fn new(home: &'a Home) -> Self {
        Self { home, roots: Roots { home: vec![home.user_home.clone()], ..Roots::default() } }
    }
}

impl World for EmptyWorld<'_> {
    fn roots(&self) -> &Roots {
        &self.roots
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.home.variable(name)
    }

    fn disk(&self) -> &dyn Disk {
        &RealDisk
    }
}
