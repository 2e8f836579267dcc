//! LDtk's levels, layers and entities.

use crate::support::*;

fn cell(x: f32, y: f32) -> Rect {
    Rect::new(100.0 + 16.0 * x, 200.0 + 16.0 * y, 16.0, 16.0)
}

#[test]
fn int_grid_values_collide_as_their_names_say() {
    let world = start(&[("a.ldtk", &cave(json!([layer("IntGrid", json!({"intGridCsv": [1, 0, 2, 0, 3, 4]}))])))]);
    let (solid, one_way) = (ColliderKind::Solid, ColliderKind::OneWay);
    assert_eq!(shapes(&world), [(solid, cell(0.0, 0.0)), (one_way, cell(1.0, 1.0)), (solid, cell(2.0, 1.0))]);

    let value = tiles(&world).value_at("IntGrid", vec2(40.0, 8.0)).unwrap();
    assert_eq!(world.service::<Atlas>().unwrap().area("Cave").unwrap().value_name("IntGrid", value), Some("Water"));
}

#[test]
fn a_game_can_say_what_a_value_collides_as() {
    let rules = ImportPlugin::new().collision("Spikes", Some(ColliderKind::Trigger)).collision("wall", None);
    let file = Source::new("a.ldtk", cave(json!([layer("IntGrid", json!({"intGridCsv": [1, 0, 0, 0, 0, 4]}))])));
    let imported = Import::embedded(file, []).add_to(&App::builder().plugin(rules).build().unwrap()).unwrap();
    assert_eq!(shapes(&TestWorld::new(imported.app())), [(ColliderKind::Trigger, cell(2.0, 1.0))]);
}

#[test]
fn a_project_of_version_0_6_has_sparse_cells_from_zero_and_entities_without_ids() {
    let sparse = json!({"intGridCsv": null, "intGrid": [{"coordId": 1, "v": 0}, {"coordId": 5, "v": 1}]});
    let guard = json!({"__identifier": "Guard", "defUid": 2, "px": [8, 16], "fieldInstances": []});
    let mut old =
        project(json!([level("Cave", [100, 200], json!([entities(json!([guard])), layer("IntGrid", sparse)]))]));
    old["jsonVersion"] = json!("0.6.0");
    old["defs"]["layers"][0]["intGridValues"] = json!([{"identifier": "wall"}, {"identifier": "water"}]);
    let world = start(&[("a.ldtk", &old.to_string())]);
    assert_eq!(shapes(&world), [(ColliderKind::Solid, cell(1.0, 0.0))]);
    assert_eq!(tiles(&world).value_at("IntGrid", vec2(40.0, 24.0)), Ok(2));
    let guard = world.actors::<Guard>().next().unwrap();
    assert_eq!(world.of::<Footprint>(guard).unwrap().area, Rect::new(-4.0, -24.0, 8.0, 24.0));
}

#[test]
fn a_version_that_is_too_old_is_refused_and_a_newer_one_is_read_with_a_warning() {
    let saved_by = |version| cave(json!([])).replace("1.5.3", version);
    assert_mentions(&error(&[("a.ldtk", &saved_by("0.5.2"))]), &["a.ldtk:", "jsonVersion", "0.5 is too old"]);
    assert_mentions(&warnings(&try_import(&[("a.ldtk", &saved_by("2.0.0-beta"))]).unwrap())[0], &["2.0 is newer"]);
    assert!(try_import(&[("a.ldtk", &saved_by("0.10.0-beta8"))]).unwrap().warnings().is_empty());
}

#[test]
fn an_entity_stands_at_its_pivot_in_the_world() {
    let offset = json!({"__pxTotalOffsetX": 3, "__pxTotalOffsetY": -5});
    let world = start(&[("a.ldtk", &cave(json!([with(entities(json!([entity("Guard", "g", json!([]))])), offset)])))]);
    let actor = placed(&world, "g");
    assert_eq!(world.world_position(actor), Ok(vec2(111.0, 211.0)));
    assert_eq!(world.of::<Guard>(actor), Ok(&guard()));
    assert_eq!(world.tags(actor).collect::<Vec<_>>(), ["Guard", "living"]);
}

#[test]
fn a_resizable_entity_gives_its_size_to_its_collider() {
    let zone = with(entity("Zone", "z", json!([])), json!({"defUid": 3, "width": 40, "height": 16, "__pivot": [0, 0]}));
    let world = start(&[("a.ldtk", &cave(json!([entities(json!([zone]))])))]);
    assert_eq!(world.collider_bounds(placed(&world, "z")), Ok(Rect::new(108.0, 216.0, 40.0, 16.0)));
}

#[test]
fn tiles_are_drawn_stacked_flipped_and_faded_with_the_first_layer_in_front() {
    let auto = json!({"autoLayerTiles": [
        {"px": [16, 0], "src": [0, 0], "f": 0}, {"px": [16, 0], "src": [32, 16], "f": 3, "a": 0.5},
    ]});
    let hand = json!({"gridTiles": [{"px": [0, 16], "src": [16, 0], "f": 1}], "__pxTotalOffsetX": 2});
    let mut world = start(&[("maps/a.ldtk", &cave(json!([layer("Tiles", hand), layer("AutoLayer", auto)])))]);
    world.frame(std::time::Duration::ZERO);
    let tile = |x, y| {
        Draw::image("maps/art/sheet.png").region(Rect::new(x, y, 16.0, 16.0)).size(vec2(16.0, 16.0)).pivot(Vec2::ZERO)
    };
    let expected = [
        tile(0.0, 0.0).at(vec2(116.0, 200.0)).layer(-2),
        tile(32.0, 16.0)
            .at(vec2(116.0, 200.0))
            .layer(-2)
            .flip(Flip { y: true, ..Flip::X })
            .color(Color::WHITE.faded(0.5)),
        tile(16.0, 0.0).at(vec2(102.0, 216.0)).layer(-1).flip(Flip::X),
    ];
    assert_eq!(world.local::<DrawList>().items(), expected);
}

#[test]
fn a_tile_has_its_enum_tags_and_custom_data() {
    let hand = json!({"gridTiles": [{"px": [0, 16], "src": [16, 16], "f": 0}, {"px": [0, 0], "src": [0, 0], "f": 0}]});
    let world = start(&[("a.ldtk", &cave(json!([layer("Tiles", hand)])))]);
    assert_eq!(shapes(&world), [(ColliderKind::Solid, cell(0.0, 1.0))]);
    let value = tiles(&world).value_at("Tiles", vec2(8.0, 24.0)).unwrap();
    assert_eq!(world.service::<Atlas>().unwrap().areas()[0].tile_property(value, "data"), Some(&"crumbles".into()));
}

#[test]
fn separate_level_files_give_the_same_levels() {
    let whole = level("Cave", [100, 200], json!([entities(json!([entity("Guard", "g", json!([]))]))]));
    let stub = with(whole.clone(), json!({"layerInstances": null, "externalRelPath": "a/Cave.ldtkl"}));
    let (apart, together) = (project(json!([stub])).to_string(), project(json!([whole])).to_string());
    assert_eq!(
        digest(&try_import(&[("a.ldtk", &apart), ("a/Cave.ldtkl", &whole.to_string())]).unwrap()),
        digest(&try_import(&[("a.ldtk", &together)]).unwrap())
    );
    assert_mentions(&error(&[("a.ldtk", &apart)]), &["a.ldtk:1", "externalRelPath", "Cave.ldtkl"]);
    assert_mentions(&error(&[("Cave.ldtkl", &whole.to_string())]), &["open the project's .ldtk file"]);
}

#[test]
fn several_worlds_keep_their_levels_apart_and_link_to_each_other() {
    let link = field("exit", "EntityRef", json!({"entityIid": "far", "levelIid": "below"}));
    let above = level("Start", [0, 0], json!([entities(json!([entity("Guard", "near", json!([link]))]))]));
    let below = level("Start", [0, 0], json!([entities(json!([entity("Guard", "far", json!([]))]))]));
    let worlds = json!([
        {"identifier": "Over", "worldLayout": "Free", "levels": [above]},
        {"identifier": "Under", "worldLayout": "Free", "levels": [with(below, json!({"iid": "below"}))]},
    ]);
    let imported = try_import(&[("a.ldtk", &with(project(json!([])), json!({"worlds": worlds})).to_string())]).unwrap();
    assert_eq!(imported.levels(), ["Over/Start", "Under/Start"]);
    let atlas = imported.app().service::<Atlas>().unwrap();
    assert_eq!(atlas.neighbors(&atlas.areas()[0]).count(), 0);

    let mut world = TestWorld::new(imported.app());
    let exit: Link = world.var(placed(&world, "near"), "exit").unwrap();
    assert_eq!(world.follow(&exit), None);
    world.edit(|cx| cx.add_level("Under/Start")).unwrap();
    assert_eq!(world.follow(&exit), Some(placed(&world, "far")));
}

#[test]
fn a_linear_layout_puts_levels_edge_to_edge() {
    let levels = json!([level("A", [-1, -1], json!([])), level("B", [-1, -1], json!([]))]);
    for (layout, second) in [("LinearHorizontal", vec2(48.0, 0.0)), ("LinearVertical", vec2(0.0, 32.0))] {
        let file = with(project(levels.clone()), json!({"worldLayout": layout})).to_string();
        let imported = try_import(&[("a.ldtk", &file)]).unwrap();
        let areas = imported.app().service::<Atlas>().unwrap().areas();
        assert_eq!([areas[0].bounds().min, areas[1].bounds().min], [Vec2::ZERO, second]);
    }
}

#[test]
fn an_entity_without_a_prefab_is_placed_and_named_in_a_warning() {
    let gaurds =
        json!([entity("Gaurd", "g1", json!([field("mood", "Int", json!(3))])), entity("Gaurd", "g2", json!([]))]);
    let imported = try_import(&[("a.ldtk", &cave(json!([entities(gaurds)])))]).unwrap();
    let [warning] = &warnings(&imported)[..] else { panic!("{:?}", imported.warnings()) };
    assert_mentions(warning, &["a.ldtk:", r#"level "Cave""#, r#"entity "Gaurd" with id "g1" and 1 more"#, "`guard`?"]);
    let world = TestWorld::new(imported.app());
    assert_eq!(world.var(placed(&world, "g1"), "mood"), Ok(3));
}

#[test]
fn the_icon_of_an_entity_with_a_prefab_needs_no_image() {
    let icon = json!({"__tile": {"tilesetUid": 5, "x": 0, "y": 0, "w": 16, "h": 16}});
    let file = cave(json!([entities(json!([with(entity("Guard", "g", json!([])), icon)]))]));
    assert_eq!(try_import(&[("a.ldtk", &file)]).unwrap().warnings(), []);
}

#[test]
fn a_missing_image_is_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let file = cave(json!([layer("Tiles", json!({"gridTiles": [{"px": [0, 0], "src": [0, 0], "f": 0}]}))]));
    write(folder.path(), &[("a.ldtk", &file)]);
    let imported = Import::file(folder.path().join("a.ldtk")).add_to(&game()).unwrap();
    assert_mentions(&warnings(&imported)[0], &["a.ldtk:", r#"level "Cave": layer "Tiles""#, r#""art/sheet.png""#]);
    assert!(Import::files_of(imported.app()).any(|file| file.ends_with("art/sheet.png")));
}

#[test]
fn a_level_that_takes_the_name_of_another_files_level_says_so() {
    let import = |path, app: &App| Import::embedded(Source::new(path, cave(json!([]))), []).add_to(app).unwrap();
    let first = import("a.ldtk", &game());
    assert_eq!(import("a.ldtk", first.app()).warnings(), []);
    assert_mentions(&warnings(&import("b.ldtk", first.app()))[0], &["b.ldtk", "\"Cave\"", "replaces"]);
}
