//! `style import`.

mod command;
mod oddities;
