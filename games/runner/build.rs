//! Makes the game's build id from its source, so that builds for any platform play together if their code is the same.

use std::{fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=SOURCE_DIGEST={:016x}", digest(Path::new("src"), 0xcbf2_9ce4_8422_2325)?);
    Ok(())
}

/// FNV-1a over the Rust files in the order of their names, whatever their line endings.
fn digest(path: &Path, so_far: u64) -> io::Result<u64> {
    if path.is_dir() {
        let mut entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        return entries.iter().try_fold(so_far, |so_far, entry| digest(entry, so_far));
    }
    let code = if path.extension().is_some_and(|extension| extension == "rs") { fs::read(path)? } else { Vec::new() };
    let bytes = code.into_iter().filter(|&byte| byte != b'\r');
    Ok(bytes.fold(so_far, |so_far, byte| (so_far ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)))
}
