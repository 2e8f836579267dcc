//! Tiled's objects and templates.

use std::f32::consts::FRAC_PI_2;

use crate::support::*;

fn objects(objects: &str) -> TestWorld {
    start(&[("a.tmx", &tmx_objects(objects))])
}

#[test]
fn type_class_a_tiles_class_or_a_name_chooses_the_prefab() {
    let map = tmx_objects(
        r#"<object id="1" type="Guard"/><object id="2" class="guard"/><object id="3" name="guard"/><object id="4" gid="1"/>"#,
    );
    let world = start(&[("a.tmx", &map.replace("</tileset>", r#"<tile id="0" type="guard"/></tileset>"#))]);
    assert_eq!(world.actors::<Guard>().count(), 4);
}

#[test]
fn an_actor_stands_at_the_centre_of_its_object_which_turns_about_tileds_corner() {
    let world = objects(
        r#"<object id="1" type="guard" x="100" y="50" width="40" height="20"/>
<object id="2" type="guard" x="100" y="50" width="40" height="20" rotation="90"/>
<object id="3" type="guard" x="100" y="50" width="40" height="20" gid="1"/>
<object id="4" type="guard" x="100" y="50" width="40" height="20" gid="1" rotation="90"/>
<object id="5" type="guard" x="100" y="50"><point/></object>"#,
    );
    let expected =
        [(120.0, 60.0, 0.0), (90.0, 70.0, FRAC_PI_2), (120.0, 40.0, 0.0), (110.0, 70.0, FRAC_PI_2), (100.0, 50.0, 0.0)];
    for (id, (x, y, rotation)) in (1..).zip(expected) {
        let pose = world.world_pose(placed(&world, &format!("{id}"))).unwrap();
        assert_near(pose.position, x, y);
        assert_eq!(pose.rotation, rotation);
    }
}

#[test]
fn a_tilesets_alignment_is_the_pivot_of_its_objects() {
    let map = tmx_objects(r#"<object id="1" type="guard" x="100" y="50" gid="1"/>"#);
    let world = start(&[("a.tmx", &map.replace("<tileset ", r#"<tileset objectalignment="bottom" "#))]);
    assert_eq!(world.world_position(placed(&world, "1")), Ok(vec2(100.0, 50.0)));
    assert_eq!(world.of::<Footprint>(placed(&world, "1")).unwrap().area, Rect::new(-8.0, -16.0, 16.0, 16.0));
}

#[test]
fn a_polyline_keeps_its_points() {
    let world = objects(r#"<object id="1" type="guard" x="5" y="6"><polyline points="0,0 10,-2.5"/></object>"#);
    assert_eq!(world.of::<Footprint>(placed(&world, "1")).unwrap().points, [Vec2::ZERO, vec2(10.0, -2.5)]);
}

#[test]
fn shapes_collide_as_they_were_drawn() {
    let mut world = objects(
        r#"<object id="1" type="zone" x="0" y="0" width="20" height="20"><ellipse/></object>
<object id="2" type="solid" x="100" y="0"><polygon points="0,0 30,0 30,30 20,30 20,10 0,10"/></object>
<object id="3" type="solid" x="200" y="0" width="40" height="10" rotation="90"/>"#,
    );
    let mut is_filled =
        |x, y| world.edit(|cx| cx.overlaps(Shape::Circle(0.5), vec2(x, y), Filter::ALL).next().is_some());
    assert_eq!([is_filled(10.0, 2.0), is_filled(1.0, 1.0)], [true, false]);
    assert_eq!([is_filled(105.0, 5.0), is_filled(125.0, 25.0), is_filled(115.0, 15.0)], [true, true, false]);
    assert_eq!([is_filled(195.0, 35.0), is_filled(230.0, 5.0)], [true, false]);
}

#[test]
fn an_instance_overrides_its_template_one_value_at_a_time() {
    let xml = r#"<template><object name="sentry" type="guard" width="10" height="20"><properties>
<property name="speed" type="float" value="2"/><property name="hit_points" type="int" value="3"/></properties></object></template>"#;
    let json = json!({"type": "template", "object": {"name": "sentry", "type": "guard", "width": 10, "height": 20, "properties": [
        {"name": "speed", "type": "float", "value": 2}, {"name": "hit_points", "type": "int", "value": 3},
    ]}});
    let map = tmx_objects(
        r#"<object id="1" template="kit/sentry" x="100" y="100"><properties><property name="speed" type="float" value="5"/></properties></object>"#,
    );
    for template in [xml, &json.to_string()] {
        let world = start(&[("a.tmx", &map), ("kit/sentry", template)]);
        let sentry = world.find("sentry").unwrap();
        assert_eq!(world.of::<Guard>(sentry), Ok(&Guard { speed: 5.0, hit_points: 3, ..guard() }));
        assert_eq!(world.world_position(sentry), Ok(vec2(105.0, 110.0)));
    }
}

#[test]
fn a_templates_tile_is_numbered_by_its_own_tileset() {
    let template =
        r#"<template><tileset firstgid="1" source="props.tsx"/><object gid="2" width="8" height="8"/></template>"#;
    let tileset = r#"<tileset name="props" tilewidth="8" tileheight="8"><image source="props.png" width="16" height="8"/></tileset>"#;
    let map = tmx_objects(r#"<object id="1" template="kit/box.tx"/>"#);
    let world = start(&[("a.tmx", &map), ("kit/box.tx", template), ("kit/props.tsx", tileset)]);
    let sprite = world.of::<Sprite>(placed(&world, "1")).unwrap();
    assert_eq!((&*sprite.image, sprite.region), ("kit/props.png", Some(Rect::new(8.0, 0.0, 8.0, 8.0))));
}

#[test]
fn text_is_drawn_and_a_style_that_is_not_is_reported() {
    let map = tmx_objects(r#"<object id="1" width="50" height="20"><text wrap="1">Привет &lt;b&gt;</text></object>"#);
    let imported = try_import(&[("a.tmx", &map)]).unwrap();
    assert_mentions(&warnings(&imported).concat(), &["`wrap` is not supported"]);
    let mut world = TestWorld::new(imported.app());
    world.frame(std::time::Duration::ZERO);
    assert_eq!(world.local::<DrawList>().texts().collect::<Vec<_>>(), ["Привет <b>"]);
}

#[test]
fn objects_with_one_id_are_both_placed() {
    let imported =
        try_import(&[("a.tmx", &tmx_objects(r#"<object id="1" type="guard"/><object id="1" type="guard"/>"#))])
            .unwrap();
    assert_mentions(&warnings(&imported)[0], &["another entity has the same id"]);
    assert_eq!(TestWorld::new(imported.app()).actors::<Guard>().count(), 2);
}
