//! Fields and properties, on their way to controllers and variables.

use crate::support::*;

fn guarded(class: &str, fields: Json) -> String {
    let here = entities(json!([entity(class, "g", fields), entity("Guard", "chief", json!([]))]));
    let there = entities(json!([entity("Guard", "far", json!([]))]));
    format!("{:#}", project(json!([level("Cave", [100, 200], json!([here])), level("Town", [0, 0], json!([there]))])))
}

#[test]
fn each_kind_of_ldtk_field_sets_the_controller_field_of_its_name() {
    let fields = json!([
        field("Hit_points", "Int", json!(7)),
        field("SPEED", "Float", json!(1.5)),
        field("angry", "Bool", json!(true)),
        field("greeting", "Multilines", json!("Halt!\nСтой!")),
        field("weapon", "LocalEnum.Weapon", json!("LongBow")),
        field("spare", "ExternEnum.Weapon", json!("Fists")),
        field("loot", "Array<LocalEnum.Weapon>", json!(["LongBow", "Fists"])),
        field("post", "Point", json!({"cx": 1, "cy": 0})),
        field("route", "Array<Point>", json!([{"cx": 0, "cy": 1}])),
        field("cloak", "Color", json!("#FF8000")),
        field("boss", "EntityRef", reference("Cave", "chief")),
        field("home", "EntityRef", reference("Town", "far")),
    ]);
    let world = start(&[("a.ldtk", &guarded("Guard", fields))]);
    let expected = Guard {
        hit_points: 7,
        speed: 1.5,
        angry: true,
        greeting: "Halt!\nСтой!".into(),
        weapon: Weapon::LongBow,
        spare: Some(Weapon::Fists),
        loot: vec![Weapon::LongBow, Weapon::Fists],
        post: vec2(124.0, 208.0),
        route: vec![vec2(108.0, 224.0)],
        cloak: Color::hex(0xff8000),
        boss: Some(placed(&world, "chief")),
        home: Some(Link::new("Town", "far")),
        ..guard()
    };
    assert_eq!(world.of::<Guard>(placed(&world, "g")), Ok(&expected));
    assert_eq!(world.vars(placed(&world, "g")).count(), 0);
}

#[test]
fn an_enum_value_may_be_in_the_editors_style() {
    let fields = json!([
        field("weapon", "LocalEnum.W", json!("Long_bow")),
        field("loot", "Array<LocalEnum.W>", json!(["FISTS"]))
    ]);
    let world = start(&[("a.ldtk", &guarded("Guard", fields))]);
    let guard = world.of::<Guard>(placed(&world, "g")).unwrap();
    assert_eq!((guard.weapon, &guard.loot[..]), (Weapon::LongBow, &[Weapon::Fists][..]));
}

#[test]
fn other_fields_become_variables_and_empty_ones_change_nothing() {
    let fields = json!([
        field("hit_points", "Int", Json::Null),
        field("keys", "Array<Int>", json!([4, 5])),
        field("target", "Point", json!({"cx": 0, "cy": 0})),
        field("script", "FilePath", json!("talk\\..\\lines/a.txt")),
        field("layer", "String", json!("top")),
    ]);
    let world = start(&[("a.ldtk", &guarded("Guard", fields))]);
    let actor = placed(&world, "g");
    assert_eq!(world.of::<Guard>(actor), Ok(&guard()));
    let expected: [(_, Var); 7] = [
        ("keys.0", 4.into()),
        ("keys.1", 5.into()),
        ("keys.len", 2.into()),
        ("layer", "top".into()),
        ("script", "lines/a.txt".into()),
        ("target.x", 108.into()),
        ("target.y", 208.into()),
    ];
    assert_eq!(world.vars(actor).map(|(name, var)| (name, var.clone())).collect::<Vec<_>>(), expected);
}

#[test]
fn a_levels_fields_are_variables_of_its_own_actor() {
    let fields = json!({"fieldInstances": [field("music", "String", json!("drip")), field("boss", "EntityRef", reference("Cave", "g"))]});
    let cave = with(level("Cave", [0, 0], json!([entities(json!([entity("Guard", "g", json!([]))]))])), fields);
    let world = start(&[("a.ldtk", &project(json!([cave])).to_string())]);
    let level = world.find("Cave").unwrap();
    assert_eq!(world.var(level, "music"), Ok("drip".to_owned()));
    assert_eq!(world.follow(&world.var(level, "boss").unwrap()), Some(placed(&world, "g")));
}

#[test]
fn a_field_that_two_controllers_have_must_name_one() {
    let message = error(&[("a.ldtk", &guarded("Knight", json!([field("speed", "Float", json!(2))])))]);
    assert_mentions(&message, &["speed", "`Guard_speed` or `Horse_speed`", "\"Knight\""]);
    let world = start(&[("a.ldtk", &guarded("Knight", json!([field("Horse_speed", "Float", json!(2))])))]);
    assert_eq!(world.of::<Horse>(placed(&world, "g")).unwrap().speed, 2.0);
}

#[test]
fn a_bad_value_is_an_error_that_names_file_level_entity_and_field() {
    for (name, kind, value, cause) in [
        ("hit_points", "Int", json!(300), "300"),
        ("hit_points", "Float", json!(1.5), "1.5"),
        ("hit_points", "Int", json!("lots"), "lots"),
        ("speed", "String", json!("fast"), "fast"),
        ("speed", "Float", json!(1e300), "too large"),
        ("weapon", "LocalEnum.Weapon", json!("LongBoww"), "LongBow`"),
        ("cloak", "Color", json!("reddish"), "reddish"),
        ("boss", "EntityRef", reference("Town", "far"), "level"),
    ] {
        let message = error(&[("a.ldtk", &guarded("Guard", json!([field(name, kind, value)])))]);
        assert_mentions(&message, &["a.ldtk:", r#"level "Cave""#, r#"entity "Guard" with id "g""#, name, cause]);
    }
    let map = tmx_objects(
        r#"<object id="4" type="guard"><properties><property name="hit_points" type="int" value="-1"/></properties></object>"#,
    );
    assert_mentions(&error(&[("a.tmx", &map)]), &["a.tmx:4", r#"level "a""#, r#"id "4""#, "hit_points", "-1"]);
}

#[test]
fn a_link_to_nothing_and_a_misspelt_field_are_warnings() {
    let fields = json!([field("boss", "EntityRef", reference("Cave", "gone")), field("hit_pionts", "Int", json!(1))]);
    let imported = try_import(&[("a.ldtk", &guarded("Guard", fields))]).unwrap();
    let [link, misspelt] = &warnings(&imported)[..] else { panic!("{:?}", imported.warnings()) };
    assert_mentions(link, &["a.ldtk:", r#"level "Cave""#, r#"id "g""#, r#""boss" links to "gone""#]);
    assert_mentions(misspelt, &["hit_pionts", "did you mean `hit_points`?"]);
    assert_eq!((imported.counts().links, imported.counts().broken_links), (1, 1));
}

#[test]
fn each_kind_of_tiled_property_sets_its_field_in_both_formats() {
    let xml = tmx_objects(
        r##"<object id="1" type="guard"><properties>
<property name="angry" type="bool" value="true"/>
<property name="armour" type="class" propertytype="Armour"><properties>
  <property name="back" type="int" value="9"/></properties></property>
<property name="boss" type="object" value="2"/>
<property name="cloak" type="color" value="#80ff0000"/>
<property name="greeting">a &amp; b
c</property>
<property name="loot" type="list"><item value="LongBow"/></property>
<property name="post" type="class"><properties><property name="y" type="float" value="2.5"/></properties></property>
<property name="speed" type="float" value="3"/>
</properties></object><object id="2" type="guard"/>"##,
    );
    let properties = json!([
        {"name": "angry", "type": "bool", "value": true},
        {"name": "armour", "type": "class", "propertytype": "Armour", "value": {"back": 9}},
        {"name": "boss", "type": "object", "value": 2},
        {"name": "cloak", "type": "color", "value": "#80ff0000"},
        {"name": "greeting", "type": "string", "value": "a & b\nc"},
        {"name": "loot", "type": "list", "value": [{"type": "string", "value": "LongBow"}]},
        {"name": "post", "type": "class", "value": {"y": 2.5}},
        {"name": "speed", "type": "float", "value": 3},
    ]);
    let objects = json!([{"id": 1, "type": "guard", "properties": properties}, {"id": 2, "type": "guard"}]);
    for text in [xml, tmj(json!([{"type": "objectgroup", "objects": objects}])).to_string()] {
        let world = start(&[("map", &text)]);
        let expected = Guard {
            angry: true,
            armour: Armour { front: 1, back: 9 },
            boss: Some(placed(&world, "2")),
            cloak: Color::rgba(255, 0, 0, 128),
            greeting: "a & b\nc".into(),
            loot: vec![Weapon::LongBow],
            post: vec2(0.0, 2.5),
            speed: 3.0,
            ..guard()
        };
        assert_eq!(world.of::<Guard>(placed(&world, "1")), Ok(&expected));
    }
}

#[test]
fn json_from_before_tiled_1_2_keeps_values_and_types_apart() {
    let object =
        json!({"id": 1, "type": "guard", "properties": {"cloak": "#ff00ff00"}, "propertytypes": {"cloak": "color"}});
    let world = start(&[("a.json", &tmj(json!([{"type": "objectgroup", "objects": [object]}])).to_string())]);
    assert_eq!(world.of::<Guard>(placed(&world, "1")).unwrap().cloak, Color::hex(0x00ff00));
}

#[test]
fn a_tiled_project_gives_the_defaults_of_its_classes_and_the_names_of_its_enums() {
    let types = json!({"propertyTypes": [
        {"name": "W", "type": "enum", "storageType": "int", "values": ["Fists", "LongBow"], "valuesAsFlags": false},
        {"name": "guard", "type": "class", "members": [
            {"name": "speed", "type": "float", "value": 4}, {"name": "weapon", "type": "int", "propertyType": "W", "value": 0},
        ]},
    ]});
    let map = tmx_objects(
        r#"<object id="1" type="guard"><properties><property name="weapon" type="int" propertytype="W" value="1"/></properties></object>"#,
    );
    let world = start(&[("game/maps/a.tmx", &map), ("game/game.tiled-project", &types.to_string())]);
    assert_eq!(world.of::<Guard>(placed(&world, "1")), Ok(&Guard { speed: 4.0, weapon: Weapon::LongBow, ..guard() }));
}

#[test]
fn an_object_types_file_gives_defaults_too() {
    let xml = r#"<objecttypes><objecttype name="guard"><property name="speed" type="float" default="4"/></objecttype></objecttypes>"#;
    let json = r#"[{"name": "guard", "properties": [{"name": "speed", "type": "float", "value": 4}]}]"#;
    for types in [xml, json] {
        let map = tmx_objects(r#"<object id="1" type="guard"/>"#);
        let world = start(&[("a.tmx", &map), ("a.tiled-project", r#"{"objectTypesFile": "types"}"#), ("types", types)]);
        assert_eq!(world.of::<Guard>(placed(&world, "1")).unwrap().speed, 4.0);
    }
}
