//! Files that would take far more than their size, and how cost grows with size.

use allocation_counter::{AllocationInfo, measure};

use crate::{support::*, tiled_layers::packed};

/// Expects a refusal, on the way to which no more than 4 MiB were held.
#[track_caller]
fn assert_refused(files: &[(&str, &str)], cause: &str) {
    let mut sources = files.iter().map(|(path, text)| Source::new(path, (*text).to_owned()));
    let import = Import::embedded(sources.next().unwrap(), sources);
    let game = App::builder().plugin(ImportPlugin::new().size_limit(2 << 20)).build().unwrap();
    let mut result = None;
    let held = measure(|| result = import.add_to(&game).err()).bytes_max;
    assert_mentions(&result.expect("it was accepted").to_string(), &[cause]);
    assert!(held < 4 << 20, "{held} bytes were held");
}

fn packed_map(side: u32, compression: &str, data: &str) -> String {
    let data = format!(r#"<data encoding="base64" compression="{compression}">{data}</data>"#);
    tmx(&format!(r#"{SHEET}<layer width="{side}" height="{side}">{data}</layer>"#))
}

#[test]
fn data_that_unpacks_to_more_than_was_declared_is_never_held() {
    for compression in ["zlib", "gzip", "zstd"] {
        let bomb = packed(std::iter::repeat_n(0, 2 << 20), compression);
        assert_refused(&[("a", &packed_map(2, compression, &bomb))], "more cells than the declared 2 by 2");
    }
}

#[test]
fn a_layer_that_is_honest_about_being_too_full_is_refused() {
    let full = packed(std::iter::repeat_n(1, 700 * 700), "zlib");
    assert_refused(&[("a", &packed_map(700, "zlib", &full))], "allows 32768 tiles");
}

#[test]
fn a_huge_declared_size_is_refused_before_anything_is_made() {
    assert_refused(&[("a", &packed_map(u32::MAX, "", "AAAA"))], "size limit of 2 MiB");
    for (side, cause) in
        [(2_000_000_000, "past the limit"), (40_000, "there are 2 values for a layer of 40000 by 40000")]
    {
        let grid = layer("IntGrid", json!({"__cWid": side, "__cHei": side, "intGridCsv": [1, 1]}));
        assert_refused(&[("a", &cave(json!([grid])))], cause);
    }
}

#[test]
fn files_and_classes_that_lead_back_to_themselves_are_refused() {
    let template = |next| format!(r#"<template><object template="{next}"/></template>"#);
    let map = tmx_objects(r#"<object id="1" template="a.tx"/>"#);
    let files = [("m", &*map), ("a.tx", &template("kit/b.tx")), ("kit/b.tx", &template("../a.tx"))];
    assert_refused(&files, r#"in a circle: "a.tx" -> "kit/b.tx" -> "a.tx""#);

    let tileset = r#"<tileset tilewidth="1" tileheight="1"><tile id="0"><objectgroup><object template="a.tx"/></objectgroup></tile></tileset>"#;
    let files = [
        ("m", &*map),
        ("a.tx", r#"<template><tileset source="s.tsx"/><object gid="1"/></template>"#),
        ("s.tsx", tileset),
    ];
    assert_refused(&files, "in a circle");

    let class = |name, other| json!({"name": name, "members": [{"name": "m", "type": "class", "propertyType": other}]});
    let project = json!({"propertyTypes": [class("A", "B"), class("B", "A")]}).to_string();
    assert_refused(&[("m", &tmx("")), ("p.tiled-project", &project)], "in a circle");
    assert_refused(&[("w", r#"{"maps": [{"fileName": "w"}]}"#)], "not a Tiled map");
}

#[test]
fn definitions_that_multiply_are_refused() {
    let class = |depth: u32| {
        let member = |name| json!({"name": name, "type": "class", "propertyType": format!("C{}", depth + 1)});
        json!({"name": format!("C{depth}"), "members": [member("a"), member("b")]})
    };
    let project = json!({"propertyTypes": (0..60).map(class).collect::<Json>()}).to_string();
    assert_refused(&[("m", &tmx("")), ("p.tiled-project", &project)], "size limit");

    let template = format!(r#"<template><object name="{}"/></template>"#, "x".repeat(100_000));
    assert_refused(&[("m", &tmx_objects(&r#"<object template="t"/>"#.repeat(1000))), ("t", &template)], "size limit");

    let laughs = r#"<!DOCTYPE map [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]><map class="&b;"/>"#;
    assert_refused(&[("m", laughs)], "declares entities");
}

#[test]
fn deep_nesting_is_refused() {
    assert_refused(&[("m", &tmx(&("<group>".repeat(10_000) + &"</group>".repeat(10_000))))], "limit of 64");
    let groups = r#"[{"type": "group", "layers": "#.repeat(200) + "[]" + &"}]".repeat(200);
    assert_refused(&[("m", &tmj(json!("here")).to_string().replace("\"here\"", &groups))], "limit of 64");
}

/// What it takes to import a file, start it and run a tick.
fn cost(text: String) -> AllocationInfo {
    let (import, game) = (Import::embedded(Source::new("a", text), []), game());
    measure(|| World::new(import.add_to(&game).unwrap().app(), 0).step(&Inputs::new()))
}

#[test]
fn a_map_ten_times_as_large_takes_about_ten_times_the_memory() {
    let tiled = |width: usize| {
        let object =
            |id| json!({"id": id, "type": "guard", "properties": [{"name": "boss", "type": "object", "value": 1}]});
        let layers = json!([
            {"type": "tilelayer", "name": "solid", "width": width, "height": 20, "data": vec![1; width * 20]},
            {"type": "objectgroup", "objects": (1..=width).map(object).collect::<Json>()},
        ]);
        tmj(layers).to_string()
    };
    let ldtk = |count: usize| {
        let layers = json!([
            entities(json!([entity("Guard", "g", json!([]))])),
            layer("IntGrid", json!({"intGridCsv": vec![1; 6]}))
        ]);
        project((0..count as i32).map(|at| level(&format!("L{at}"), [at * 48, 0], layers.clone())).collect())
            .to_string()
    };
    for (small, large) in [(cost(tiled(100)), cost(tiled(1000))), (cost(ldtk(50)), cost(ldtk(500)))] {
        assert!(large.bytes_max < small.bytes_max * 13, "{small:?} {large:?}");
        assert!(large.bytes_total < small.bytes_total * 13, "{small:?} {large:?}");
    }
}
