//! One view of a JSON object or an XML element, so that one reader serves both of Tiled's formats.
//!
//! JSON is parsed a level at a time: what only the editor uses is never looked into, and every value keeps its place.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use callboard_core::ContentError;
use glam::Vec2;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::document::{Document, MAX_ITEMS, without_position};
use crate::relative::Relative;
use crate::report::{At, Result, excerpt};

pub(crate) struct Node<'a> {
    pub document: &'a Document,
    /// The node's text, or at least its start.
    text: &'a str,
    form: Form<'a>,
}

enum Form<'a> {
    Json(Vec<(Key<'a>, &'a RawValue)>),
    Xml(roxmltree::Node<'a, 'a>),
}

/// A value that one attribute or member can hold.
pub(crate) trait Scalar: Sized {
    const EXPECTED: &'static str;
    fn parse(text: &str) -> Option<Self>;
}

impl Scalar for String {
    const EXPECTED: &'static str = "text";
    fn parse(text: &str) -> Option<Self> {
        Some(text.to_owned())
    }
}

impl Scalar for bool {
    const EXPECTED: &'static str = "true or false";
    fn parse(text: &str) -> Option<Self> {
        match text.trim() {
            "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            _ => None,
        }
    }
}

impl Scalar for f64 {
    const EXPECTED: &'static str = "a number";
    fn parse(text: &str) -> Option<Self> {
        text.trim().parse().ok().filter(|number: &f64| number.is_finite())
    }
}

/// Geometry. The bound keeps every sum and product that the importer forms finite.
impl Scalar for f32 {
    const EXPECTED: &'static str = "a number between -1e9 and 1e9";
    fn parse(text: &str) -> Option<Self> {
        <f64 as Scalar>::parse(text).filter(|number| number.abs() <= 1e9).map(|number| number as f32)
    }
}

impl Scalar for i64 {
    const EXPECTED: &'static str = "a whole number";
    fn parse(text: &str) -> Option<Self> {
        // Tools that rewrite JSON turn 16 into 16.0.
        let whole = |number: &f64| number.fract() == 0.0 && number.abs() < 9e15;
        text.trim().parse().ok().or_else(|| <f64 as Scalar>::parse(text).filter(whole).map(|number| number as i64))
    }
}

impl Scalar for u32 {
    const EXPECTED: &'static str = "a whole number from 0 to 4294967295";
    fn parse(text: &str) -> Option<Self> {
        <i64 as Scalar>::parse(text)?.try_into().ok()
    }
}

impl Scalar for i32 {
    const EXPECTED: &'static str = "a whole number between -1e9 and 1e9";
    fn parse(text: &str) -> Option<Self> {
        <i64 as Scalar>::parse(text).filter(|number| number.unsigned_abs() <= 1_000_000_000).map(|number| number as i32)
    }
}

impl<'a> Node<'a> {
    pub fn xml(document: &'a Document, element: roxmltree::Node<'a, 'a>) -> Self {
        Self { document, text: &element.document().input_text()[element.range()], form: Form::Xml(element) }
    }

    pub fn at(&self) -> At {
        self.document.place_of(self.text)
    }

    /// An error about `key`, on that key's own line.
    pub fn error(&self, key: &str, message: impl Into<String>) -> ContentError {
        self.member(key).map_or_else(|| self.at(), |member| member.at()).error(key, message)
    }

    /// The element's name. JSON objects have none.
    pub fn tag(&self) -> Option<&'a str> {
        match &self.form {
            Form::Xml(element) => Some(element.tag_name().name()),
            Form::Json(_) => None,
        }
    }

    /// The element's text, with comments left out.
    pub fn content(&self) -> String {
        match &self.form {
            Form::Xml(element) => element.children().filter(|it| it.is_text()).filter_map(|it| it.text()).collect(),
            Form::Json(_) => String::new(),
        }
    }

    /// Every member of a JSON object, null ones too.
    pub fn members(&self) -> impl Iterator<Item = Json<'a, '_>> {
        let members = if let Form::Json(members) = &self.form { &members[..] } else { &[] };
        members.iter().map(|(key, value)| Json { document: self.document, value, key: &key.0 })
    }

    /// A JSON member, unless it is absent or null.
    pub fn member(&self, key: &str) -> Option<Json<'a, '_>> {
        self.members().find(|member| member.key == key).filter(|member| !member.is_null())
    }

    pub fn get<T: Scalar>(&self, key: &str) -> Result<Option<T>> {
        match &self.form {
            Form::Json(_) => self.member(key).map(|member| member.scalar()).transpose(),
            Form::Xml(element) => element.attribute(key).map(|text| scalar(text, key, || self.at())).transpose(),
        }
    }

    pub fn or<T: Scalar>(&self, key: &str, default: T) -> Result<T> {
        Ok(self.get(key)?.unwrap_or(default))
    }

    pub fn need<T: Scalar>(&self, key: &str) -> Result<T> {
        self.get(key)?.ok_or_else(|| self.missing(key))
    }

    pub fn missing(&self, key: &str) -> ContentError {
        self.at().error(key, format!("`{key}` is missing"))
    }

    /// Text that is there and not empty.
    pub fn word(&self, key: &str) -> Result<Option<String>> {
        Ok(self.get::<String>(key)?.filter(|text| !text.is_empty()))
    }

    /// The file that `key` names, relative to this one.
    pub fn path(&self, key: &str) -> Result<Option<Relative>> {
        Ok(self.word(key)?.map(|reference| self.document.path.sibling(&reference)))
    }

    pub fn pair(&self, x: &str, y: &str, default: Vec2) -> Result<Vec2> {
        Ok(Vec2::new(self.or(x, default.x)?, self.or(y, default.y)?))
    }

    /// The member or the first child element called `key`.
    pub fn child(&self, key: &str) -> Result<Option<Node<'a>>> {
        match &self.form {
            Form::Json(_) => self.member(key).map(|member| member.object()).transpose(),
            Form::Xml(_) => Ok(self.elements().find(|child| child.tag() == Some(key))),
        }
    }

    pub fn elements(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let (document, element) = (self.document, if let Form::Xml(it) = self.form { Some(it) } else { None });
        element.into_iter().flat_map(|it| it.children()).filter(|it| it.is_element()).map(|it| Node::xml(document, it))
    }

    /// The objects in the JSON list `key`, or the child elements called one of `tags`.
    pub fn list(&self, key: &str, tags: &[&str]) -> Result<Vec<Node<'a>>> {
        match self.member(key) {
            Some(list) => list.objects(),
            None => Ok(self.elements().filter(|child| child.tag().is_some_and(|tag| tags.contains(&tag))).collect()),
        }
    }
}

fn scalar<T: Scalar>(text: &str, key: &str, at: impl FnOnce() -> At) -> Result<T> {
    T::parse(text).ok_or_else(|| at().error(key, format!("expected {}, found {}", T::EXPECTED, excerpt(text))))
}

/// A JSON value that is known to be well formed and has not been looked into yet.
#[derive(Clone, Copy)]
pub(crate) struct Json<'a, 'k> {
    pub document: &'a Document,
    value: &'a RawValue,
    pub key: &'k str,
}

impl<'a, 'k> Json<'a, 'k> {
    pub fn root(document: &'a Document, value: &'a RawValue) -> Self {
        Self { document, value, key: "" }
    }

    pub fn text(&self) -> &'a str {
        self.value.get()
    }

    pub fn at(&self) -> At {
        self.document.place_of(self.text())
    }

    pub fn is_null(&self) -> bool {
        self.text() == "null"
    }

    pub fn parse<T: Deserialize<'a>>(&self) -> Result<T> {
        serde_json::from_str(self.text()).map_err(|error| {
            self.document.place_within(self.text(), error.line()).error(self.key, without_position(&error))
        })
    }

    pub fn scalar<T: Scalar>(&self) -> Result<T> {
        match self.text().as_bytes().first() {
            Some(b'"') => scalar(&self.parse::<Key>()?.0, self.key, || self.at()),
            Some(b'{' | b'[') => {
                Err(self.at().error(self.key, format!("expected {}, found {}", T::EXPECTED, excerpt(self.text()))))
            }
            _ => scalar(self.text(), self.key, || self.at()),
        }
    }

    pub fn object(&self) -> Result<Node<'a>> {
        Ok(Node { document: self.document, text: self.text(), form: Form::Json(self.parse::<Members>()?.0) })
    }

    pub fn items(&self) -> Result<Vec<Json<'a, 'k>>> {
        Ok(self.parse::<List<&RawValue>>()?.0.into_iter().map(|value| Json { value, ..*self }).collect())
    }

    /// The same as `object` on each of `items`, in one pass over the text.
    pub fn objects(&self) -> Result<Vec<Node<'a>>> {
        let node = |Members(members): Members<'a>| {
            let text = members.first().map_or(self.text(), |(_, value)| value.get());
            Node { document: self.document, text, form: Form::Json(members) }
        };
        Ok(self.parse::<List<Members>>()?.0.into_iter().map(node).collect())
    }

    /// The first `N` numbers of a list.
    pub fn numbers<const N: usize>(&self) -> Result<[f32; N]> {
        let numbers = self.items()?.iter().take(N).map(Json::scalar).collect::<Result<Vec<f32>>>()?;
        numbers.try_into().map_err(|_| self.at().error(self.key, format!("expected a list of {N} numbers")))
    }
}

#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

struct Members<'a>(Vec<(Key<'a>, &'a RawValue)>);

/// A `Vec` that stops at the limit on items.
pub(crate) struct List<T>(pub Vec<T>);

fn gather<T, E: de::Error>(mut next: impl FnMut() -> Result<Option<T>, E>) -> Result<Vec<T>, E> {
    let mut items = Vec::new();
    while let Some(item) = next()? {
        if items.len() == MAX_ITEMS {
            return Err(E::custom(format_args!("past the limit of {MAX_ITEMS} items")));
        }
        items.push(item);
    }
    Ok(items)
}

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        struct Object;
        impl<'a> Visitor<'a> for Object {
            type Value = Members<'a>;
            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object")
            }
            fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Members<'a>, A::Error> {
                gather(|| map.next_entry()).map(Members)
            }
        }
        deserializer.deserialize_map(Object)
    }
}

impl<'a, T: Deserialize<'a>> Deserialize<'a> for List<T> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        struct Items<T>(PhantomData<T>);
        impl<'a, T: Deserialize<'a>> Visitor<'a> for Items<T> {
            type Value = List<T>;
            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a list")
            }
            fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<List<T>, A::Error> {
                gather(|| items.next_element()).map(List)
            }
        }
        deserializer.deserialize_seq(Items(PhantomData))
    }
}
