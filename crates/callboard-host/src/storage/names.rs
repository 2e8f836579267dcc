//! A game's or a slot's name as one harmless part of a path.

/// Different names stay different, on a file system that tells upper case from lower.
#[cfg(feature = "files")]
pub(super) fn file_name(name: &str) -> String {
    escaped(name, 0)
}

/// Like `file_name`, and no file system takes it for a device or for one of the `taken` names. Where one might, the
/// first letters are escaped too: beside `Anna`, the name `anna` becomes `%61;nna`.
pub(super) fn portable_file_name<'a>(name: &str, taken: impl Iterator<Item = &'a str>) -> String {
    let without_case = |file: &str| file.to_uppercase().to_lowercase();
    let taken: Vec<_> = taken.map(without_case).collect();
    let is_free = |file: &String| !is_windows_device(file) && !taken.contains(&without_case(file));
    let letters = name.chars().count();
    (0..letters).map(|first| escaped(name, first)).find(is_free).unwrap_or_else(|| escaped(name, letters))
}

/// The reverse of both, for a part of a path that they can have made.
pub(super) fn name_of_file(file: &str) -> Option<String> {
    let mut parts = file.split('%');
    let mut name = parts.next()?.replace('-', " ");
    for part in parts {
        let (code, rest) = part.split_once(';')?;
        name.push(char::from_u32(u32::from_str_radix(code, 16).ok()?)?);
        name += &rest.replace('-', " ");
    }
    Some(name).filter(|name| (0..=name.chars().count()).any(|first| escaped(name, first) == file))
}

/// The `first` characters are escaped whatever they are.
fn escaped(name: &str, first: usize) -> String {
    let parts = name.chars().enumerate().map(|(at, c)| match c {
        ' ' if at >= first => "-".into(),
        _ if at >= first && (c.is_alphanumeric() || c == '_') => c.to_string(),
        _ => format!("%{:x};", u32::from(c)),
    });
    parts.collect()
}

/// Windows takes these for devices with any extension, and so would discard what is written to `nul.save`.
fn is_windows_device(file: &str) -> bool {
    let file = file.to_ascii_lowercase();
    let port = file.strip_prefix("com").or(file.strip_prefix("lpt"));
    ["con", "prn", "aux", "nul"].contains(&&*file)
        || port.is_some_and(|number| number.parse().is_ok_and(char::is_numeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_leave_its_folder_and_comes_back_as_it_was() {
        for (name, file) in
            [("Dusk Runner", "Dusk-Runner"), ("../狐\\", "%2e;%2e;%2f;狐%5c;"), ("a-b %", "a%2d;b-%25;")]
        {
            assert_eq!((file_name(name), name_of_file(file)), (file.into(), Some(name.into())));
        }
        assert!(["a.b", "%zz;", "a%41;", "50%"].iter().all(|file| name_of_file(file).is_none()));
    }
}
