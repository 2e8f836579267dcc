use std::{fs, io};

use callboard_core::Rng;

use super::*;

fn stored(bytes: &[u8]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("a"), bytes).unwrap();
    fs::read(folder.path().join("a")).unwrap()
}

fn resealed(mut file: Vec<u8>) -> Vec<u8> {
    let (sealed, hash) = file.split_last_chunk_mut().unwrap();
    *hash = xxh3_64(sealed).to_le_bytes();
    file
}

#[test]
fn bytes_come_back_however_well_they_pack() {
    let mut rng = Rng::new(0, 0);
    for bytes in [vec![], vec![0; 1 << 20], (0..5000).map(|_| rng.u32() as u8).collect()] {
        assert_eq!(unpack(stored(&bytes)), Ok(bytes));
    }
    assert!(stored(&[0; 1 << 20]).len() < 5000);
}

#[test]
fn a_save_that_was_not_packed_is_read_and_a_packed_one_is_told_from_damage() {
    let (folder, app) = (tempfile::tempdir().unwrap(), callboard_core::App::builder().build().unwrap());
    let (path, mut world) = (folder.path().join("plain"), callboard_core::World::new(&app, 0));
    let bytes = world.to_bytes().unwrap();
    fs::write(&path, &bytes).unwrap();
    read(&path, |bytes| world.load(bytes)).unwrap();
    assert!(world.load(&stored(&bytes)).unwrap_err().to_string().contains("`callboard::files::read`"));
}

#[test]
fn a_file_cut_or_altered_at_any_byte_is_refused() {
    let file = stored(&b"a world, and a world again. ".repeat(20));
    for at in 0..file.len() {
        assert!(unpack(file[..at].to_vec()).is_err(), "cut at {at}");
        for bit in 0..8 {
            let mut altered = file.clone();
            altered[at] ^= 1 << bit;
            assert!(matches!(unpack(altered), Err(SaveError::Damaged(_) | SaveError::WrongKind(_))), "byte {at}");
        }
    }
}

#[test]
fn a_newer_format_and_a_false_length_are_named() {
    let forged = |at: usize, number: u32| {
        let mut file = stored(&[7; 1000]);
        file[at..at + 4].copy_from_slice(&number.to_le_bytes());
        unpack(resealed(file)).unwrap_err().to_string()
    };
    assert_eq!(forged(8, 2), "it is from a newer build: this one reads files of format 1, not format 2");
    assert_eq!(forged(12, u32::MAX), "it is damaged: the limit of 268435456 bytes was reached");
    for length in [999, 1001, 200 << 20] {
        assert_eq!(forged(12, length), "it is damaged: it does not unpack to the length that it gives");
    }
}

#[test]
fn forged_packing_behind_a_valid_hash_is_refused_or_has_its_length() {
    let (file, mut rng) = (stored(&b"one, two, one, two, three. ".repeat(30)), Rng::new(0, 0));
    for _ in 0..2000 {
        let mut forged = file.clone();
        forged[16 + rng.below(file.len() as u32 - 24) as usize] = rng.u32() as u8;
        assert!(unpack(resealed(forged)).map_or(true, |bytes| bytes.len() == 810));
    }
}

#[cfg(unix)]
#[test]
fn replacing_follows_a_link_keeps_permissions_and_leaves_no_draft() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [target, link] = ["target", "link"].map(|name| folder.path().join(name));
    write(&target, b"old").unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&target, &link).unwrap();
    write(&link, b"new").unwrap();
    assert_eq!(read(&target, |bytes| Ok(bytes.to_vec())).unwrap(), b"new");
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!((link.is_symlink(), fs::read_dir(&folder).unwrap().count()), (true, 2));

    fs::set_permissions(&target, fs::Permissions::from_mode(0o440)).unwrap();
    assert_eq!(write(&target, b"newer").unwrap_err().io().map(io::Error::kind), Some(io::ErrorKind::PermissionDenied));
}
