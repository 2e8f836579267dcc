use crate::support::*;

fn load(controllers: &str) -> Result<App, BuildError> {
    let text = format!("(format: 1, prefabs: {{ \"thing\": (controllers: [\n{controllers}\n]) }})");
    app().prefab_file(Source::new("things.ron", text)).build()
}

#[test]
fn a_prefab_names_only_the_fields_that_it_sets() -> Result {
    let app = load(
        r##"Transform(position: (3, 4)),
            Collider(shape: Box((10, 20)), layer: 2, mask: Except([2, 5]), kind: OneWay),
            Body(gravity: 900),
            Sprite(image: "hero", region: Some((min: (0, 0), max: (16, 16))), flip: (x: true), color: "#ff000080"),
            Figure(shape: Circle(4)),
            Text(text: "Hello", screen: Some(TopLeft)),
            Camera(size: Some((480, 270))),
            TileMap(tiles: "room"),"##,
    )?;
    let mut world = TestWorld::new(&app);
    let thing = spawn(&mut world, Spawn::prefab("thing"));
    let [two, five] = [2, 5].map(Layer::new);
    let collider = Collider::new(Shape::Box(vec2(10.0, 20.0))).layer(two).mask(Mask::except(&[two, five])).one_way();
    assert_eq!((*world.of(thing)?, *world.of(thing)?), (at(3.0, 4.0), collider));
    assert_eq!(*world.of::<Body>(thing)?, Body::default().gravity(900.0));
    let sprite = world.of::<Sprite>(thing)?;
    assert_eq!((sprite.region, sprite.flip, sprite.color), (Some(CELL), Flip::X, Color::rgba(255, 0, 0, 128)));

    assert_eq!(Value::of(sprite)?.to::<Sprite>()?, *sprite);
    assert_eq!(Value::of(&collider)?.to::<Collider>()?, collider);
    Ok(())
}

#[test]
fn a_bad_value_is_refused_with_its_line_and_cause() {
    for (controller, cause) in [
        ("Collider(layer: 32)", "they run from 0 to 31"),
        ("Collider(mask: Only([40]))", "no collision layer 40"),
        ("Figure(color: \"red\")", "\"red\" is not a colour"),
        ("Transform(postion: (1, 2))", "position"),
    ] {
        let error = load(controller).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("things.ron:2"), "{error}");
    }
}

#[test]
fn a_tile_map_that_names_no_tiles_fails_to_start() {
    let mut world = start(&app());
    let map = spawn(world.allow_faults(), TileMap::new("cellar"));
    assert!(!world.is_alive(map) && world.faults()[0].contains("no tiles are named \"cellar\""));
}

#[test]
fn a_broken_tile_layer_is_refused() {
    let mut tiles = Tiles::new();
    let rock = tiles.define(Tile::blank(CELL.size()));
    let mut layer = TileLayer::new("a", CELL.size());
    layer.put(ivec2(0, 0), rock);
    assert_eq!(Tiles::new().add_layer(layer.clone()), Err(TilesError::UnknownTile("a".into())));
    layer.put_at(Vec2::NAN, rock);
    assert_eq!(tiles.add_layer(layer), Err(TilesError::NotFinite("a".into())));
    assert_eq!(tiles.add_layer(TileLayer::new("b", Vec2::X)), Err(TilesError::BadCellSize("b".into())));
    assert_eq!(tiles.layers().len(), 0);
}

#[test]
fn a_game_that_forgets_the_plugin_is_told_to_add_it() {
    let mut world = start(&App::builder());
    let node = spawn(&mut world, ());
    let refusal = world.edit(|cx| cx.spawn(square(1.0))).unwrap_err().to_string();
    for message in [refusal, world.world_position(node).unwrap_err().to_string()] {
        assert!(message.contains("add the plugin `Plugin2d`"), "{message}");
    }
}
