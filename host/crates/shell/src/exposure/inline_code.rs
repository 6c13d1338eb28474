//! The files that a line of Python, JavaScript, Ruby or PHP prints as they are.

const PRINTERS: [&str; 5] = ["print(", "console.log(", "stdout.write(", "puts ", "echo "];
const READERS: [&str; 5] = ["open(", "readFileSync(", "Path(", "File.read(", "file_get_contents("];
/// With one of these, what is printed is something about the file.
const REDUCERS: [&str; 8] =
    ["len(", ".length", "split(", "keys(", " in ", "includes(", "exists(", "count("];

/// Nothing else of such code is read: a statement has to open the file inside the call that prints.
pub(super) fn printed_files(code: &str) -> impl Iterator<Item = &str> {
    code.split([';', '\n']).filter_map(|statement| {
        let (_, printed) = PRINTERS.iter().find_map(|printer| statement.split_once(printer))?;
        let (_, opened) = READERS.iter().find_map(|reader| printed.split_once(reader))?;
        let (path, _) = opened.strip_prefix(['\'', '"'])?.split_once(['\'', '"'])?;
        if REDUCERS.iter().any(|reducer| printed.contains(reducer)) { None } else { Some(path) }
    })
}
