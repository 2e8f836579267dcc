//! Flags and empty fields, as the editors write them.

use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Arm {
    None,
    Bow,
    Axe,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Orc {
    points: u32,
    label: String,
    weapons: Vec<Arm>,
    spares: Option<Vec<Arm>>,
    favourite: Arm,
    note: Option<String>,
    lines: Vec<String>,
    pack: Pack,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Pack {
    owner: String,
    holds: Vec<Arm>,
}

impl Controller for Orc {}

fn orc() -> Orc {
    let (label, pack) = ("from prefab".into(), Pack { owner: "Grub".into(), holds: Vec::new() });
    let (weapons, lines) = (vec![Arm::None], vec!["Hm".into()]);
    Orc { points: 30, label, weapons, spares: None, favourite: Arm::None, note: None, lines, pack }
}

/// The orc that an import places, and its world.
#[track_caller]
fn placed_by(import: Import) -> (Orc, World) {
    let prefab = Prefab::new().with(orc()).var("mood", "calm");
    let game = App::builder().controller::<Orc>("Orc").prefab("orc", prefab).build().unwrap();
    let world = World::new(import.add_to(&game).unwrap().app(), 0);
    (world.of::<Orc>(placed(&world, "1")).unwrap().clone(), world)
}

fn tiled_project() -> Source {
    let flags = |name, storage| json!({"name": name, "type": "enum", "storageType": storage, "values": ["None", "Bow", "Axe"], "valuesAsFlags": true});
    let members = json!([{"name": "holds", "type": "int", "propertyType": "Bits", "value": 0},
                         {"name": "owner", "type": "string", "value": ""}]);
    let types =
        [flags("Names", "string"), flags("Bits", "int"), json!({"name": "Pack", "type": "class", "members": members})];
    Source::new("game.tiled-project", json!({"propertyTypes": types}).to_string())
}

fn with_properties(properties: &str) -> Source {
    let object = format!(r#"<object id="1" type="orc"><properties>{properties}</properties></object>"#);
    Source::new("a.tmx", tmx_objects(&object))
}

#[test]
fn flags_fill_a_list() {
    let both = vec![Arm::Bow, Arm::Axe];
    assert_eq!(placed_by(Import::file(case("values/flags.tmx"))).0.weapons, both);

    let map = with_properties(
        r#"<property name="weapons" type="int" propertytype="Bits" value="6"/>
           <property name="spares" propertytype="Names" value="None,Axe"/>
           <property name="favourite" type="int" propertytype="Bits" value="4"/>"#,
    );
    let (found, _) = placed_by(Import::embedded(map, [tiled_project()]));
    let spares = Some(vec![Arm::None, Arm::Axe]);
    assert_eq!(found, Orc { weapons: both.clone(), spares, favourite: Arm::Axe, ..orc() });

    let pack = json!({"name": "pack", "type": "class", "propertytype": "Pack", "value": {"holds": 6}});
    let objects = json!([{"type": "objectgroup", "objects": [{"id": 1, "type": "orc", "properties": [pack]}]}]);
    let (found, _) = placed_by(Import::embedded(Source::new("a.tmj", tmj(objects).to_string()), [tiled_project()]));
    assert_eq!(found.pack, Pack { holds: both, ..orc().pack });

    let without_project = with_properties(r#"<property name="weapons" propertytype="Names" value="Axe"/>"#);
    assert_eq!(placed_by(Import::embedded(without_project, [])).0.weapons, [Arm::Axe]);
}

#[test]
fn flags_are_their_number_or_text_anywhere_but_in_a_list() {
    let map = with_properties(
        r#"<property name="points" type="int" propertytype="Bits" value="6"/>
           <property name="note" propertytype="Names" value="Bow,Axe"/>
           <property name="mask" type="int" propertytype="Bits" value="5"/>"#,
    );
    let (found, world) = placed_by(Import::embedded(map, [tiled_project()]));
    assert_eq!(found, Orc { points: 6, note: Some("Bow,Axe".into()), ..orc() });
    assert_eq!(world.var(placed(&world, "1"), "mask"), Ok(5));
}

#[test]
fn an_empty_field_changes_nothing() {
    assert_eq!(placed_by(Import::file(case("values/empty.tmx"))).0, orc());

    let map = with_properties(
        r#"<property name="weapons" propertytype="Names" value=""/><property name="note" value=""/>
           <property name="favourite" value=""/><property name="points" type="int" value=""/>
           <property name="pack" type="class" propertytype="Pack"/><property name="lines" type="list"/>
           <property name="mood" value=""/><property name="rumour" value=""/>"#,
    );
    let (found, world) = placed_by(Import::embedded(map, [tiled_project()]));
    assert_eq!(found, orc());
    assert_eq!(["mood", "rumour"].map(|name| world.var::<String>(placed(&world, "1"), name).unwrap()), ["calm", ""]);

    let ldtk = |fields| {
        let file = cave(json!([entities(json!([entity("Orc", "1", fields)]))]));
        placed_by(Import::embedded(Source::new("a.ldtk", file), [])).0
    };
    let untouched = json!([field("weapons", "Array<LocalEnum.Arm>", json!([])), field("label", "String", json!(""))]);
    assert_eq!(ldtk(untouched), orc());
    assert_eq!(ldtk(json!([field("lines", "Array<String>", json!(["a", "", "b"]))])).lines, ["a", "", "b"]);
}
