//! The core's own RON reader and printer, against the `ron` crate.

use crate::support::{Data, Deserialize, Rng, Serialize, Source, Value, data, run_length};
use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use std::collections::BTreeMap;
use std::fmt::Debug;

data! {
    struct Unit;
    struct Empty {}
    struct Wrapper(i16);
    struct Pair(u8, String);
    struct Point { x: f32, r#type: Option<bool> }
    struct Wrapped(Point);

    enum Tree {
        Leaf,
        Unit((), Unit, Empty),
        Small(i8, u32),
        Wide(i64, u64),
        Real(f32, f64),
        Char(char),
        Text(String),
        Maybe(Option<Option<Box<Tree>>>),
        Nothing(Option<()>),
        Wrapper(Wrapper),
        Wrapped(Wrapped),
        Pair(Pair),
        Point(Point),
        Single((u8,)),
        Array([u8; 3]),
        List(Vec<Tree>),
        Map(BTreeMap<String, Tree>),
        Keyed(BTreeMap<(u8, bool), Wrapper>),
        Handle(u8, u8),
        Fields { größe: u8, #[serde(rename = "2-d")] flat: Box<Tree> },
        NoFields {},
        r#None,
    }
}

fn text(dice: &mut Rng) -> String {
    let letters: Vec<char> = "a \"'\\\n\t\r\0#/*)é字🦀\u{7f}\u{301}\u{feff}".chars().collect();
    (0..dice.below(5)).map(|_| *dice.pick(&letters).unwrap()).collect()
}

fn real(dice: &mut Rng) -> (f32, f64) {
    let (small, large) = (f32::from_bits(dice.u32()), f64::from_bits(dice.u64()));
    let special = *dice.pick(&[0.0, -0.0, 1.0, 0.1, 1e16, f32::MAX, f32::INFINITY, f32::NEG_INFINITY]).unwrap();
    if dice.chance(0.5) || small.is_nan() || large.is_nan() { (special, special.into()) } else { (small, large) }
}

fn tree(dice: &mut Rng, depth: u32) -> Tree {
    let (bits, count) = (dice.u64(), dice.below(3).min(depth));
    let point = Point { x: real(dice).0, r#type: [None, Some(false), Some(true)][bits as usize % 3] };
    match dice.below(if depth == 0 { 17 } else { 26 }) {
        0 => Tree::Leaf,
        1 => Tree::Unit((), Unit, Empty {}),
        2 => Tree::Small(bits as i8, bits as u32),
        3 => Tree::Wide(bits as i64, bits),
        4 => Tree::Real(real(dice).0, real(dice).1),
        5 => Tree::Char(text(dice).chars().next().unwrap_or('x')),
        6 => Tree::Text(text(dice)),
        7 => Tree::Nothing(point.r#type.map(drop)),
        8 => Tree::Wrapper(Wrapper(bits as i16)),
        9 => Tree::Wrapped(Wrapped(point)),
        10 => Tree::Pair(Pair(bits as u8, text(dice))),
        11 => Tree::Point(point),
        12 => {
            if count == 0 {
                Tree::Single((bits as u8,))
            } else {
                Tree::Array([bits as u8; 3])
            }
        }
        13 => Tree::Keyed((0..count).map(|key| ((key as u8, true), Wrapper(1))).collect()),
        14 => Tree::Handle(bits as u8, 1),
        15 => Tree::NoFields {},
        16 => Tree::None,
        17 | 18 => Tree::Maybe((count > 0).then(|| (count > 1).then(|| Box::new(tree(dice, depth - 1))))),
        19..=21 => Tree::List((0..count).map(|_| tree(dice, depth - 1)).collect()),
        22 | 23 => Tree::Map((0..count).map(|_| (text(dice), tree(dice, depth - 1))).collect()),
        _ => Tree::Fields { größe: 1, flat: Box::new(tree(dice, depth - 1)) },
    }
}

fn trees() -> impl Iterator<Item = Tree> {
    let mut dice = Rng::new(0, 0);
    (0..run_length("CALLBOARD_RON_VALUES", 1500)).map(move |_| tree(&mut dice, 4))
}

fn read<T: Data>(text: &str) -> Result<T, String> {
    let value = Value::from_ron(&Source::new("a.ron", text.to_owned())).map_err(|error| error.to_string())?;
    value.to().map_err(|error| error.to_string())
}

#[test]
fn what_the_ron_crate_writes_is_read_back() {
    let pretty = PrettyConfig::new;
    let styles = [
        pretty().compact_arrays(true).compact_structs(true),
        pretty().struct_names(true).enumerate_arrays(true).new_line("\r\n"),
        pretty().number_suffixes(true),
        pretty().extensions(Extensions::IMPLICIT_SOME),
        pretty().extensions(Extensions::UNWRAP_NEWTYPES),
    ];
    for tree in trees() {
        let styled = styles.iter().map(|style| ron::ser::to_string_pretty(&tree, style.clone()));
        for text in styled.chain([ron::to_string(&tree)]).map(Result::unwrap) {
            assert_eq!(read(&text).as_ref(), Ok(&tree), "{text}");
        }
    }
}

#[test]
fn what_is_printed_is_read_back_by_both_readers() {
    for tree in trees() {
        let value = Value::of(&tree).unwrap();
        assert_eq!(value.to().as_ref(), Ok(&tree));
        for text in [format!("{value}"), format!("{value:#}")] {
            assert_eq!(read(&text).as_ref(), Ok(&tree), "{text}");
            // A `Value` does not tell a character from a string, and the `ron` crate insists on that.
            if !text.contains("Char(") {
                assert_eq!(ron::from_str(&text).as_ref(), Ok(&tree), "{text}");
            }
        }
    }
}

#[test]
fn the_largest_integers_are_read_and_printed() {
    let ends = (i128::MIN, u128::MAX);
    assert_eq!(read(&format!("{ends:?}")), Ok(ends));
    assert_eq!(read(&Value::of(&ends).unwrap().to_string()), Ok(ends));
}

/// The texts on which the two readers differ, in their value or in whether they refuse.
fn disagreements<T: Data + Debug>(texts: &[&str]) -> Vec<String> {
    let both = |text: &&str| {
        let [ours, theirs] = [read::<T>(text).ok(), ron::from_str::<T>(text).ok()].map(|value| format!("{value:?}"));
        (ours != theirs).then(|| format!("{text}: {ours}, not {theirs}"))
    };
    texts.iter().filter_map(both).collect()
}

#[test]
fn both_readers_agree_on_what_people_write_and_mistype() {
    let words = |text: &'static str| text.split_whitespace().collect::<Vec<_>>();
    let differing = [
        disagreements::<i32>(&words(
            "1_000 +7 -0x1F 0o17 0b1_01 5i32 0xffi32 007 1.0 1e3 2147483648 0x 0x-1 --1 1- 1u7 -",
        )),
        disagreements::<u8>(&words("255 256 -1 7u8 256u8")),
        disagreements::<f64>(&words(
            "1 1. .5 -.5e-3 1E+2 1_0.5 2f64 inf -inf +inf NaN inff64 . 1e 1.2.3 -infinity -nan",
        )),
        disagreements::<bool>(&words("true false True 1 true()")),
        disagreements::<char>(&[r"'\''", r"'\u{1F980}'", r"'\x41'", "'ab'", "''", "' '"]),
        disagreements::<String>(&[
            r##"r#"a"b"#"##,
            r#"r"\n""#,
            r#""\q""#,
            r#""\u{d800}""#,
            r#""\x+1""#,
            "\"a\nb\"",
            "\"a",
            "'ab'",
        ]),
        disagreements::<Vec<u8>>(&[
            "[1,]",
            "[,]",
            "[1 2]",
            "[1,,]",
            "[/* /* */ */ 1] // end",
            "[1] 2",
            "[1 /*]",
            "[1)",
        ]),
        disagreements::<Point>(&[
            "Point(x:1)",
            "Other(x:1)",
            "(r#x:1,type:None,)",
            "(x:1,x:1)",
            "()",
            "(x=1)",
            "#![enable(implicit_some)](x:1,type:true)",
        ]),
    ];
    assert_eq!(differing.concat(), [""; 0]);
}
