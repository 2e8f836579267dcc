//! `callboard level`.

use std::process::Command;

const MAP: &str = r#"<map width="2" height="1" tilewidth="8" tileheight="8">
<tileset firstgid="1" tilewidth="8" tileheight="8"><image source="a.png" width="8" height="8"/></tileset>
<layer><data encoding="csv">1,0</data></layer>
<objectgroup><object id="1" type="door"><properties><property name="to" type="object" value="9"/></properties></object>
</objectgroup></map>"#;

/// The exit code, the output and the diagnostics.
fn level(name: &str, text: &str, flags: &[&str]) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    let mut tool = Command::new(env!("CARGO_BIN_EXE_callboard"));
    let done = tool.current_dir(&folder).args(["level", name]).args(flags).output().unwrap();
    (done.status.code().unwrap(), String::from_utf8(done.stdout).unwrap(), String::from_utf8(done.stderr).unwrap())
}

#[test]
fn counts_go_to_the_output_and_warnings_beside_it() {
    let (code, out, warnings) = level("a.tmx", MAP, &["--json"]);
    assert_eq!((code, out.trim()), (0, r#"{"levels":1,"actors":1,"links":1,"broken_links":1,"cells":0,"tiles":1}"#));
    assert_eq!(warnings.lines().filter(|line| line.starts_with("warning: a.tmx:")).count(), 3, "{warnings}");
    assert!(level("a.tmx", MAP, &[]).1.contains("  a: 16 by 8 at (0, 0)"));
}

#[test]
fn a_ron_level_is_counted_without_its_game() {
    let text = r#"(format: 1, actors: [(prefab: "orc", name: "a"), (controllers: [Guard(ward: Link("a"))])])"#;
    let counts = r#"{"levels":1,"actors":2,"links":1,"broken_links":0,"cells":0,"tiles":0}"#;
    assert_eq!(level("a.ron", text, &["--json"]).1.trim(), counts);
}

#[test]
fn a_file_that_is_refused_exits_with_one_and_prints_no_counts() {
    for (text, flags, cause) in [(&MAP[..99], &[][..], "stops short"), (MAP, &["--size-limit", "0"], "size limit")] {
        let (code, out, error) = level("a.tmx", text, flags);
        assert_eq!((code, &*out), (1, ""));
        assert!(error.starts_with("error: a.tmx") && error.contains(cause), "{error}");
    }
}
