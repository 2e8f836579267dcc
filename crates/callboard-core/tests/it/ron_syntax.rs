//! The core's own RON reader and printer, against the `ron` crate.

use crate::support::{Data, Deserialize, Rng, Serialize, Source, Value, data, run_length};
use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ffi::CString;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::net::Ipv4Addr;
use std::num::{NonZeroU8, Wrapping};
use std::ops::{Bound, Range, RangeFrom, RangeInclusive, RangeTo};
use std::time::Duration;

data! {
    struct Unit;
    struct Empty {}
    struct Wrapper(i16);
    struct Pair(u8, String);
    struct Point { x: f32, r#type: Option<bool> }
    struct Wrapped(Point);
    struct Handle(u32, u32);
    struct Lone((u8,));

    /// Its variants are spelt as RON's own words are.
    enum Word {
        None,
        Some(u8, u8),
        #[serde(rename = "true")]
        True,
        #[serde(rename = "inf")]
        Infinite,
        NaN,
        #[serde(rename = "-1.5")]
        Signed,
        #[serde(rename = "می\u{200c}رود")]
        Joined,
    }

    #[serde(untagged)]
    enum Untagged { Number(u8), Span(Range<u8>), Point(Point), Words(Vec<String>) }

    #[serde(tag = "kind")]
    enum Inside { Unit, Fields { x: u8 }, Point(Point) }

    #[serde(tag = "kind", content = "with")]
    enum Beside { Unit, Fields { x: u8 }, Pair(u8, u8), Point(Point) }

    struct Flat { id: u8, #[serde(flatten)] point: Point }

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
        Word(Word, Option<Word>),
        Huge(i128, u128),
        Ranges(Range<i32>, RangeInclusive<f32>, RangeFrom<u8>, RangeTo<f64>),
        Range(Range<u64>),
        Letters(RangeInclusive<char>),
        Bytes(Bytes, CString),
        Handles(Handle, Lone),
        Optional(Option<Point>, Option<(u8, u8)>, Option<Unit>, Option<Wrapper>),
        Library(Duration, Bound<u8>, NonZeroU8, Wrapping<u8>, PhantomData<u8>, Ipv4Addr, Result<u8, String>),
        Collections(BTreeSet<char>, VecDeque<()>, BTreeMap<Option<i8>, [u8; 0]>),
        Untagged(Untagged),
        Inside(Inside),
        Beside(Beside),
        Flat(Flat),
    }
}

/// Takes bytes and nothing else, as types with a `Deserialize` of their own often do.
#[derive(Clone, Debug, PartialEq)]
struct Bytes(Vec<u8>);

impl Serialize for Bytes {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl serde::de::Visitor<'_> for Visitor {
            type Value = Bytes;
            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("bytes")
            }
            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Bytes, E> {
                Ok(Bytes(bytes.into()))
            }
        }
        deserializer.deserialize_bytes(Visitor)
    }
}

fn one_of<T: Clone, const N: usize>(dice: &mut Rng, choices: [T; N]) -> T {
    dice.pick(&choices).unwrap().clone()
}

/// A value of the standard library's types, or of a type with one of serde's attributes.
fn uncommon(dice: &mut Rng, point: Point) -> Tree {
    let (bits, byte) = (dice.u64(), dice.u32() as u8);
    let mut word = || {
        use Word::{Infinite, Joined, NaN, Signed, True};
        one_of(dice, [Word::None, Word::Some(1, byte), True, Infinite, NaN, Signed, Joined])
    };
    let words = Tree::Word(word(), (byte > 50).then(word));
    match dice.below(14) {
        0 => words,
        1 => Tree::Huge(-i128::from(bits) << 60, u128::from(bits) << 64),
        2 => Tree::Ranges(bits as i32..-1, real(dice).0..=real(dice).0, byte.., ..real(dice).1),
        3 => Tree::Range(0..bits),
        4 => Tree::Letters('a'..=char::from(byte)),
        5 => {
            let bytes = one_of(dice, [bits.to_le_bytes().into(), b"a\"#\\".into(), Vec::new()]);
            Tree::Bytes(Bytes(bytes), CString::new([byte.max(1)]).unwrap())
        }
        6 => Tree::Handles(Handle(bits as u32, 1), Lone((byte,))),
        7 => Tree::Optional(Some(point), Some((byte, 1)), (byte > 99).then_some(Unit), Some(Wrapper(1))),
        8 => Tree::Library(
            Duration::from_nanos(bits),
            one_of(dice, [Bound::Unbounded, Bound::Included(byte)]),
            NonZeroU8::MAX,
            Wrapping(byte),
            PhantomData,
            Ipv4Addr::from_bits(bits as u32),
            one_of(dice, [Ok(byte), Err("no".into())]),
        ),
        9 => Tree::Collections(text(dice).chars().collect(), [(); 2].into(), [(None, []), (Some(1), [])].into()),
        10 => {
            let words = Untagged::Words(vec![text(dice)]);
            Tree::Untagged(one_of(
                dice,
                [Untagged::Number(byte), Untagged::Span(1..byte), Untagged::Point(point), words],
            ))
        }
        11 => Tree::Inside(one_of(dice, [Inside::Unit, Inside::Fields { x: byte }, Inside::Point(point)])),
        12 => Tree::Beside(one_of(
            dice,
            [Beside::Unit, Beside::Fields { x: byte }, Beside::Pair(byte, 2), Beside::Point(point)],
        )),
        _ => Tree::Flat(Flat { id: byte, point }),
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
    if dice.chance(0.4) {
        return uncommon(dice, point);
    }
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
            // With its name in front, an untagged struct looks like a variant, and the `ron` crate refuses it too.
            if text.contains("Untagged(") && ron::from_str::<Tree>(&text).is_err() {
                continue;
            }
            assert_eq!(read(&text).as_ref(), Ok(&tree), "{text}");
        }
    }
}

/// Any combination of the `ron` crate's options.
fn style(dice: &mut Rng) -> PrettyConfig {
    PrettyConfig::new()
        .extensions(Extensions::from_bits_truncate(dice.u32() as usize))
        .depth_limit(dice.below(6) as usize)
        .new_line(one_of(dice, ["\n", "\r\n"]))
        .indentor(one_of(dice, ["", "\t", "\u{200e}"]))
        .separator(one_of(dice, ["", " "]))
        .struct_names(dice.chance(0.5))
        .separate_tuple_members(dice.chance(0.5))
        .enumerate_arrays(dice.chance(0.5))
        .escape_strings(dice.chance(0.5))
        .number_suffixes(dice.chance(0.5))
        .compact_arrays(dice.chance(0.5))
        .compact_structs(dice.chance(0.5))
        .compact_maps(dice.chance(0.5))
        .compact_ranges(dice.chance(0.5))
}

#[test]
fn whatever_the_ron_crate_reads_back_under_any_options_is_read_alike() {
    let (mut dice, mut compared, mut differing) = (Rng::new(1, 0), 0, Vec::new());
    for tree in trees() {
        for _ in 0..3 {
            let text = ron::ser::to_string_pretty(&tree, style(&mut dice)).unwrap();
            // We read a line break in a string as `\n`, so that a checkout with CRLF has the same content.
            let Ok(theirs) = ron::from_str::<Tree>(&text.replace("\r\n", "\n")) else { continue };
            compared += 1;
            let ours = read::<Tree>(&text);
            if ours.as_ref() != Ok(&theirs) {
                differing.push(format!("{text} is {ours:?}"));
            }
        }
    }
    differing.sort_by_key(String::len);
    assert!(differing.is_empty(), "{:#?}", &differing[..differing.len().min(9)]);
    assert!(compared > 2 * trees().count(), "only {compared} texts were compared");
}

#[test]
fn what_is_printed_is_read_back_by_both_readers() {
    for tree in trees() {
        let value = Value::of(&tree).unwrap();
        assert_eq!(value.to().as_ref(), Ok(&tree));
        for text in [format!("{value}"), format!("{value:#}")] {
            assert_eq!(read(&text).as_ref(), Ok(&tree), "{text}");
            // A `Value` does not tell a character or a huge integer from a string, and the `ron` crate insists on that.
            if !["Char(", "Letters(", "Collections(", "Huge("].iter().any(|variant| text.contains(variant)) {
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

#[test]
fn both_readers_agree_on_the_forms_that_only_people_write() {
    let words = |text: &'static str| text.split_whitespace().collect::<Vec<_>>();
    let ranges = words("1..5 1..=5 1.. ..5 ..=5 .. -3..+0x10 1..= 1..5..7 b'a'..=b'z' 1.5..2. 1...5 -inf..inf a..b 1");
    let differing = [
        disagreements::<Word>(&words("None r#None Some(1,2) Some(1) true false inf -inf NaN r#-1.5 Some")),
        disagreements::<Option<Word>>(&words("None Some(None) Some(Some(1,2))")),
        disagreements::<Vec<Word>>(&words("[None,true,Some(1,2,)]")),
        disagreements::<Range<i32>>(&ranges),
        disagreements::<Range<f32>>(&ranges),
        disagreements::<RangeInclusive<u8>>(&ranges),
        disagreements::<RangeFrom<u8>>(&ranges),
        disagreements::<RangeTo<u8>>(&ranges),
        disagreements::<Point>(&ranges),
        disagreements::<u8>(&words(r"b'a' b'\xff' b'\n' b'\'' b'é' b'ab' b''")),
        disagreements::<f32>(&words("7.038531e-26 16777217 340282350000000000000000000000000000000")),
        disagreements::<f64>(&words("100000000000000000000 -1000000000000000000000000000000000000000000")),
        disagreements::<char>(&words(r"''' '\xe9' '\u{e9}'")),
        disagreements::<Bytes>(&words(r##"b"a\xff\u{e9}é" br"\n" br#"""# b"" [1,2] [256] "YQ==" b"a"##)),
        disagreements::<String>(&[
            r#""\xc3\xa9""#,
            r#""\xf0\x9f\xa6\x80""#,
            r#""\xc3""#,
            r#""\xe9a""#,
            "\"a \\\n\t  b\"",
            "\"a\\\r\n\r\n b\"",
        ]),
        disagreements::<u8>(&[
            r#"#![type = "[u8; 2]"] 1"#,
            r##"#![schema = r#"a]"b"#] #![type = "\"]"] 1"##,
            "# ! [ enable /* ] */ ( implicit_some , unwrap_newtypes , ) ] // ]\n1",
            "#![type = \"a\" 1",
            "\u{200e}1\u{200f}\u{2028}\u{b}",
        ]),
    ];
    assert_eq!(differing.concat(), [""; 0]);
}

#[test]
fn a_range_overrides_another_whole_and_prints_as_it_was_written() {
    let parse = |text: &'static str| Value::from_ron(&Source::new("a.ron", text)).unwrap();
    let overridden = |text| {
        let mut value = Value::of(&(0..=9)).unwrap();
        value.merge(&parse(text));
        value.to::<RangeInclusive<u8>>().map_err(|error| error.to_string())
    };
    assert_eq!([overridden("1..=5"), overridden("(end: 5)")], [Ok(1..=5), Ok(0..=5)]);
    assert_eq!(overridden("1..5").unwrap_err(), "expected a range such as 1..=5, found 1..5");
    assert_eq!(parse("[1..5, -0.5..=2.0, ..3, 3.., ..]").to_string(), "[1..5, -0.5..=2.0, ..3, 3.., ..]");
}
