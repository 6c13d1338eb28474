//! A world with no rules in it, for finding out which files a call touches.

use style_engine::{Disk, Roots, World};
use style_store::Home;

use crate::RealDisk;

pub struct FilesOnlyWorld<'a> {
    home: &'a Home,
    roots: Roots,
}

impl<'a> FilesOnlyWorld<'a> {
    pub fn new(home: &'a Home) -> Self {
        Self { home, roots: Roots { home: vec![home.user_home.clone()], ..Roots::default() } }
    }
}

impl World for FilesOnlyWorld<'_> {
    fn roots(&self) -> &Roots {
        &self.roots
    }

    fn disk(&self) -> &dyn Disk {
        &RealDisk
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.home.variable(name)
    }
}
