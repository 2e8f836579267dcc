//! The files of a game's page.
//!
//! All but `index.html` are in a folder that is named after their content, so no browser mixes two builds from its cache.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use callboard::{Checksum, ContentError, Error, Result};

use super::cargo::Built;

const INDEX: &str = "index.html";
/// What tells a page that was written here from somebody's own.
const MARK: &str = r#"<meta name="generator" content="callboard web">"#;

/// By path, with `/` between its parts.
pub(super) struct Site(pub BTreeMap<String, Vec<u8>>);

/// Names the file in an error.
fn in_file<T>(path: &Path, outcome: io::Result<T>) -> Result<T> {
    Ok(outcome.map_err(|error| ContentError::new(error).in_file(path))?)
}

/// Checks a server's URL, which goes into the page and its security policy.
pub(super) fn server_url(text: &str) -> Result<String, String> {
    let rest = text.strip_prefix("wss://").or_else(|| text.strip_prefix("ws://")).unwrap_or_default();
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let (host, port) = authority.split_once(':').unwrap_or((authority, "1"));
    let has_only = |text: &str, signs: &[u8]| text.bytes().all(|it| it.is_ascii_alphanumeric() || signs.contains(&it));
    let is_url = !host.is_empty() && has_only(host, b".-") && port.parse::<u16>().is_ok() && has_only(path, b"/._~-");
    is_url
        .then(|| text.into())
        .ok_or_else(|| "expected a URL such as wss://play.example.org or ws://127.0.0.1:7777".into())
}

/// Refuses a folder with a page that is not ours to replace.
pub(super) fn check_folder(out: &Path) -> Result {
    match fs::read(out.join(INDEX)) {
        Ok(page) if String::from_utf8_lossy(&page).contains(MARK) => Ok(()),
        Ok(_) => Err(ContentError::new("another page is there already; give another `--out`")
            .in_file(out.join(INDEX))
            .into()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) => in_file(out, Err(error)),
    }
}

fn escaped(text: &str) -> String {
    text.chars().map(|it| if "&<>\"'{".contains(it) { format!("&#{};", u32::from(it)) } else { it.into() }).collect()
}

fn pack(program: &[u8]) -> io::Result<Vec<u8>> {
    // This preset looks back 16 MB, which is also what unpacking takes of the page's memory.
    let options = lzma_rust2::LzmaOptions::with_preset(7);
    let mut writer = lzma_rust2::LzmaWriter::new_use_header(Vec::new(), &options, Some(program.len() as u64))?;
    writer.write_all(program)?;
    writer.finish()
}

impl Site {
    pub fn new(title: &str, built: &Built, servers: &[String]) -> Result<Self> {
        let (mut files, program) = (BTreeMap::new(), in_file(&built.program, fs::read(&built.program))?);
        let (name, program) = match &built.unpacker {
            Some(unpacker) => {
                files.insert("unpack.wasm".to_owned(), in_file(unpacker, fs::read(unpacker))?);
                // Some hosts serve only the extensions that they know.
                ("game.lzma.bin", pack(&program)?)
            }
            None => ("game.wasm", program),
        };
        files.insert(name.to_owned(), program);
        for entry in in_file(&built.page, fs::read_dir(&built.page))? {
            let (name, path) = in_file(&built.page, entry).map(|entry| (entry.file_name(), entry.path()))?;
            files.insert(name.to_string_lossy().into(), in_file(&path, fs::read(&path))?);
        }
        let folder = format!("build-{}", Checksum::of(&files));
        let mut index = String::from_utf8(files.remove(INDEX).ok_or_else(|| Error::msg("callboard-web has no page"))?)?;
        let fields = [
            ("title", title),
            ("folder", &folder),
            ("program", name),
            ("bytes", &files[name].len().to_string()),
            ("sources", &servers.join(" ")),
            ("servers", &serde_json::to_string(servers)?),
        ];
        for (field, value) in fields {
            index = index.replace(&format!("{{{{{field}}}}}"), &escaped(value));
        }
        let files = files.into_iter().map(|(name, bytes)| (format!("{folder}/{name}"), bytes));
        Ok(Self(files.chain([(INDEX.into(), index.into())]).collect()))
    }

    /// The page is written last, and then the build that the old page led to is removed. Nothing else is touched.
    pub fn write(&self, out: &Path) -> Result {
        let old_page = fs::read_to_string(out.join(INDEX)).unwrap_or_default();
        for (name, bytes) in &self.0 {
            let path = out.join(name);
            in_file(&path, fs::create_dir_all(path.parent().unwrap_or(out)).and_then(|()| fs::write(&path, bytes)))?;
        }
        let is_build = |name: &&str| name.strip_prefix("build-").is_some_and(|it| u64::from_str_radix(it, 16).is_ok());
        let old = old_page.split('"').filter_map(|word| word.strip_suffix("/main.js")).find(is_build);
        match old.filter(|old| !self.0.contains_key(&format!("{old}/main.js"))).map(|old| out.join(old)) {
            Some(old) if old.exists() => in_file(&old, fs::remove_dir_all(&old)),
            _ => Ok(()),
        }
    }

    /// Writes it beside the folder, with the page at its root as itch.io wants. Returns its path and its size.
    pub fn write_zip(&self, out: &Path) -> Result<(PathBuf, usize)> {
        let mut zip = rawzip::ZipArchiveWriter::new(Vec::new());
        for (name, bytes) in &self.0 {
            let (mut entry, file) =
                zip.new_file(name).compression_method(rawzip::CompressionMethod::DEFLATE).start()?;
            let mut file = file.wrap(flate2::write::DeflateEncoder::new(&mut entry, flate2::Compression::default()));
            io::copy(&mut &bytes[..], &mut file)?;
            let (encoder, descriptor) = file.finish()?;
            encoder.finish()?;
            entry.finish(descriptor)?;
        }
        let (path, zip) = (in_file(out, out.canonicalize())?.with_added_extension("zip"), zip.finish()?);
        in_file(&path, fs::write(&path, &zip))?;
        Ok((path, zip.len()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn site(folder: &Path, program: &str, title: &str) -> Site {
        fs::write(folder.join("it.wasm"), program).unwrap();
        let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("../callboard-web/page");
        Site::new(
            title,
            &Built { program: folder.join("it.wasm"), page, unpacker: None },
            &["wss://a.example/b".into()],
        )
        .unwrap()
    }

    #[test]
    fn a_build_replaces_the_last_one_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let out = folder.path().join("out");
        site(folder.path(), "one", "game").write(&out).unwrap();
        fs::create_dir(out.join("build-12")).unwrap();
        check_folder(&out).unwrap();
        let second = site(folder.path(), "two", "game");
        second.write(&out).unwrap();
        assert!(second.0.keys().all(|name| out.join(name).exists()) && out.join("build-12").exists());
        assert_eq!(fs::read_dir(&out).unwrap().count(), 3);

        fs::write(out.join(INDEX), "My own page").unwrap();
        assert!(check_folder(&out).unwrap_err().to_string().contains("another page is there"));
    }

    #[test]
    fn names_stay_text_and_a_server_is_a_plain_url() {
        let folder = tempfile::tempdir().unwrap();
        let page = String::from_utf8(site(folder.path(), "", "<b>{{bytes}}").0[INDEX].clone()).unwrap();
        assert!(page.contains("<title>&#60;b&#62;&#123;&#123;bytes}}</title>") && !page.contains("{{"));
        for url in
            ["https://a.example", "wss://", "wss://*", "ws://a; script-src *", "wss://a:b", "wss://u@a", "ws://a/?b"]
        {
            assert!(server_url(url).is_err(), "{url}");
        }
        assert!(["ws://127.0.0.1:7777", "wss://a.example/play/1"].iter().all(|url| server_url(url).is_ok()));
    }
}
