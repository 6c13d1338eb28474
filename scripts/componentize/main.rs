//! Wraps a core module that `wit-bindgen` has annotated as a component.

use std::fs;

fn main() -> anyhow::Result<()> {
    let paths: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, component] = paths.as_slice() else {
        anyhow::bail!("usage: componentize MODULE COMPONENT");
    };
    let bytes = wit_component::ComponentEncoder::default()
        .validate(true)
        .module(&fs::read(module)?)?
        .encode()?;
    Ok(fs::write(component, bytes)?)
}
