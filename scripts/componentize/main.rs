use std::fs;

fn main() -> anyhow::Result<()> {
    let paths: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, component] = paths.as_slice() else {
        anyhow::bail!("usage: componentize MODULE COMPONENT");
    };
    let bytes = componentize::componentize(&fs::read(module)?)?;
    Ok(fs::write(component, bytes)?)
}
