//! Custom properties, and the classes and enums that a Tiled project defines for them.

use std::collections::BTreeMap;

use callboard_2d::Color;

use crate::document::{Document, MAX_DEPTH};
use crate::model::{Data, Field, Fields, overlay};
use crate::node::{Json, Node, Scalar};
use crate::reading::Reading;
use crate::relative::Relative;
use crate::report::{At, Result, excerpt};

/// How many folders above a map are searched for its project.
const PROJECT_SEARCH_HEIGHT: usize = 3;

/// Tiled 1.9 wrote `class` where earlier and later versions write `type`. On a JSON map, `type` is the file's kind.
pub(super) fn class(node: &Node) -> Result<String> {
    Ok(node.word("class")?.or(node.word("type")?.filter(|_| node.member("layers").is_none())).unwrap_or_default())
}

pub(super) fn color(node: &Node, key: &str) -> Result<Option<Color>> {
    node.word(key)?.map(|text| parse_color(&text).map_err(|message| node.error(key, message))).transpose()
}

/// Tiled puts alpha first.
fn parse_color(text: &str) -> Result<Color, String> {
    let digits = text.trim().trim_start_matches('#');
    match (digits.len(), u32::from_str_radix(digits, 16).map(u32::to_be_bytes)) {
        (6, Ok([_, r, g, b])) => Ok(Color::rgb(r, g, b)),
        (8, Ok([a, r, g, b])) => Ok(Color::rgba(r, g, b, a)),
        _ => Err(format!("expected a colour such as #ff8000, found {}", excerpt(text))),
    }
}

/// A project's custom types. A map leaves out every member that has its class's default, so they are needed to read it.
#[derive(Default)]
pub(super) struct Types {
    classes: BTreeMap<String, Class>,
    enums: BTreeMap<String, Enum>,
}

struct Enum {
    values: Vec<String>,
    /// Whether several values can be ticked. A number then has a bit for each, and a text has commas between them.
    is_flags: bool,
}

impl Enum {
    /// What a number stands for. One that names no value stays a number.
    fn of_number(&self, number: i64) -> Data {
        let stored = Data::Int(number);
        if !self.is_flags {
            let name = usize::try_from(number).ok().and_then(|index| self.values.get(index));
            return name.map_or(stored, |name| Data::Text(name.clone()));
        }
        // Tiled holds the bits in a signed 32-bit integer.
        let bits = i32::try_from(number).map_or(number, |signed| signed.cast_unsigned().into());
        let ticked = (0..i64::BITS as usize).filter(|bit| bits >> bit & 1 == 1);
        match ticked.map(|bit| self.values.get(bit).cloned()).collect() {
            Some(names) => Data::Flags { names, stored: stored.into() },
            None => stored,
        }
    }
}

#[derive(Default)]
struct Class {
    defaults: Fields,
    /// Each member's `type` and `propertytype`, which JSON maps do not repeat.
    kinds: BTreeMap<String, Kind>,
}

#[derive(Clone, Default)]
struct Kind {
    basic: String,
    custom: String,
}

impl Kind {
    fn of(node: &Node) -> Result<Self> {
        let custom = node.word("propertytype")?.or(node.word("propertyType")?);
        Ok(Self { basic: node.or("type", String::new())?, custom: custom.unwrap_or_default() })
    }
}

impl Types {
    /// The types of the nearest `.tiled-project` file at or above `map`.
    pub fn find(map: &Relative, reading: &mut Reading) -> Result<Self> {
        for height in 0..=PROJECT_SEARCH_HEIGHT {
            let beside = map.sibling(&format!("{}map", "../".repeat(height)));
            let mut names = reading.files.names_beside(&beside);
            names.retain(|name| name.ends_with(".tiled-project"));
            let Some(name) = names.first() else { continue };
            let document = reading.files.read(&beside.sibling(name), None, &mut reading.budget)?;
            if names.len() > 1 {
                let message = format!("there are {} Tiled projects here; classes come from this one", names.len());
                reading.warnings.add(&document.place_of(""), "", message);
            }
            return document.with_root(|root| Self::read(root, reading));
        }
        Ok(Self::default())
    }

    fn read(project: &Node, reading: &mut Reading) -> Result<Self> {
        let (mut types, mut classes) = (Self::default(), BTreeMap::new());
        for node in project.list("propertyTypes", &[])? {
            let name: String = node.need("name")?;
            if node.member("members").is_some() {
                classes.insert(name, node);
            } else if let Some(values) = node.member("values") {
                let values = values.items()?.iter().map(Json::scalar).collect::<Result<_>>()?;
                types.enums.insert(name, Enum { values, is_flags: node.or("valuesAsFlags", false)? });
            }
        }
        classes.keys().try_for_each(|name| types.define(name, &classes, &mut Vec::new(), reading))?;
        if let Some(file) = project.path("objectTypesFile")? {
            types.read_object_types(&reading.open(&file, project, "objectTypesFile")?)?;
        }
        Ok(types)
    }

    /// Before Tiled 1.9, the defaults of objects were in a file of their own.
    fn read_object_types(&mut self, file: &Document) -> Result<()> {
        file.with_list("objecttype", |nodes| {
            for node in nodes {
                let mut defaults = Fields::new();
                for property in node.list("properties", &["property"])? {
                    let name: String = property.need("name")?;
                    let text = property.get("default")?.or(property.get("value")?);
                    let data = match text {
                        Some(text) => self.scalar(text, &Kind::of(&property)?, &file.path),
                        None => Ok(Data::Unset),
                    };
                    let data = data.map_err(|message| property.at().error(&name, message))?;
                    defaults.insert(name, Field { at: property.at(), data });
                }
                self.classes.entry(node.need("name")?).or_insert(Class { defaults, ..Class::default() });
            }
            Ok(())
        })
    }

    /// Defines a class after those that its members use. `chain` is the classes that are waiting for this one.
    fn define(
        &mut self,
        name: &str,
        all: &BTreeMap<String, Node>,
        chain: &mut Vec<String>,
        reading: &mut Reading,
    ) -> Result<()> {
        let Some(node) = all.get(name).filter(|_| !self.classes.contains_key(name)) else { return Ok(()) };
        let circular = chain.contains(&excerpt(name));
        chain.push(excerpt(name));
        if circular {
            return Err(
                node.error("members", format!("classes contain each other in a circle: {}", chain.join(" -> ")))
            );
        }
        if chain.len() > MAX_DEPTH {
            return Err(node.error("members", format!("classes nest past the limit of {MAX_DEPTH}")));
        }
        let mut class = Class::default();
        for member in node.list("members", &[])? {
            let (name, kind) = (member.need::<String>("name")?, Kind::of(&member)?);
            self.define(&kind.custom, all, chain, reading)?;
            class
                .defaults
                .insert(name.clone(), Field { at: member.at(), data: self.value(&member, &name, 0, reading)? });
            class.kinds.insert(name, kind);
        }
        chain.pop();
        self.classes.insert(name.to_owned(), class);
        Ok(())
    }

    pub fn defaults(&self, class: &str, at: &At, reading: &mut Reading) -> Result<Fields> {
        self.classes.get(class).map_or(Ok(Fields::new()), |class| reading.inherit(&class.defaults, at))
    }

    pub fn properties(&self, owner: &Node, reading: &mut Reading) -> Result<Fields> {
        self.nested_properties(owner, 0, reading)
    }

    fn nested_properties(&self, owner: &Node, depth: usize, reading: &mut Reading) -> Result<Fields> {
        let nodes = match owner.member("properties") {
            Some(old) if old.text().starts_with('{') => {
                return self.keyed_properties(&old.object()?, owner.child("propertytypes")?.as_ref(), reading);
            }
            Some(list) => list.objects()?,
            None => owner
                .list("", &["properties"])?
                .iter()
                .flat_map(Node::elements)
                .filter(|it| it.tag() == Some("property"))
                .collect(),
        };
        let mut fields = Fields::new();
        for node in nodes {
            let name: String = node.need("name")?;
            let data = self.value(&node, &name, depth, reading)?;
            fields.insert(name, Field { at: node.at(), data });
        }
        Ok(fields)
    }

    /// Before Tiled 1.2, JSON had one object of values and another of types.
    pub fn keyed_properties(&self, values: &Node, kinds: Option<&Node>, reading: &mut Reading) -> Result<Fields> {
        let kinds: BTreeMap<_, _> = kinds.into_iter().flat_map(Node::members).map(|kind| (kind.key, kind)).collect();
        let mut fields = Fields::new();
        for value in values.members() {
            let basic = kinds.get(value.key).map(Json::scalar).transpose()?.unwrap_or_default();
            let data = self.json_value(&value, &Kind { basic, ..Kind::default() }, 0, reading)?;
            fields.insert(value.key.to_owned(), Field { at: value.at(), data });
        }
        Ok(fields)
    }

    /// The value of a property, or of an item of a list.
    fn value(&self, node: &Node, name: &str, depth: usize, reading: &mut Reading) -> Result<Data> {
        let kind = Kind::of(node)?;
        if node.tag().is_none() {
            let Some(mut value) = node.member("value") else {
                return self.members(&kind, Fields::new(), &node.at(), reading);
            };
            value.key = name;
            return self.json_value(&value, &kind, depth, reading);
        }
        match kind.basic.as_str() {
            "class" => self.members(&kind, self.nested_properties(node, depth + 1, reading)?, &node.at(), reading),
            "list" => self.items(&node.list("", &["item"])?, name, depth, reading),
            _ => {
                // Text of several lines is the element's content.
                let text = node.get("value")?.unwrap_or_else(|| node.content());
                self.scalar(text, &kind, &node.document.path).map_err(|message| node.at().error(name, message))
            }
        }
    }

    fn items(&self, items: &[Node], name: &str, depth: usize, reading: &mut Reading) -> Result<Data> {
        items.iter().map(|item| self.value(item, name, depth + 1, reading)).collect::<Result<_>>().map(Data::List)
    }

    fn members(&self, kind: &Kind, set: Fields, at: &At, reading: &mut Reading) -> Result<Data> {
        if !matches!(kind.basic.as_str(), "class" | "") {
            return Ok(Data::Unset);
        }
        let mut members = self.defaults(&kind.custom, at, reading)?;
        overlay(&mut members, set);
        Ok(Data::Members(members))
    }

    fn json_value(&self, value: &Json, kind: &Kind, depth: usize, reading: &mut Reading) -> Result<Data> {
        if depth > MAX_DEPTH {
            return Err(value.at().error(value.key, format!("properties nest past the limit of {MAX_DEPTH}")));
        }
        let implied = match value.text().as_bytes().first() {
            Some(b'[') => return self.items(&value.objects()?, value.key, depth, reading),
            Some(b'{') => {
                let (class, unknown, mut set) = (self.classes.get(&kind.custom), Kind::default(), Fields::new());
                for member in value.object()?.members() {
                    let kind = class.and_then(|class| class.kinds.get(member.key)).unwrap_or(&unknown);
                    let data = self.json_value(&member, kind, depth + 1, reading)?;
                    set.insert(member.key.to_owned(), Field { at: member.at(), data });
                }
                return self.members(
                    &Kind { basic: String::new(), custom: kind.custom.clone() },
                    set,
                    &value.at(),
                    reading,
                );
            }
            Some(b'n') => return Ok(Data::Unset),
            Some(b'"') => "string",
            Some(b't' | b'f') => "bool",
            _ if value.text().contains(['.', 'e', 'E']) => "float",
            _ => "int",
        };
        let implied = Kind { basic: implied.to_owned(), custom: String::new() };
        self.scalar(value.scalar()?, if kind.basic.is_empty() { &implied } else { kind }, &value.document.path)
            .map_err(|message| value.at().error(value.key, message))
    }

    fn scalar(&self, text: String, kind: &Kind, file: &Relative) -> Result<Data, String> {
        fn parse<T: Scalar>(text: &str) -> Result<T, String> {
            T::parse(text).ok_or_else(|| format!("expected {}, found {}", T::EXPECTED, excerpt(text)))
        }
        Ok(match kind.basic.as_str() {
            "bool" | "color" | "file" | "float" | "int" | "object" if text.is_empty() => Data::Unset,
            "int" => match (parse(&text)?, self.enums.get(&kind.custom)) {
                (number, Some(definition)) => definition.of_number(number),
                (number, None) => Data::Int(number),
            },
            "float" => Data::Float(parse(&text)?),
            "bool" => Data::Bool(parse(&text)?),
            "color" => Data::Color(parse_color(&text)?),
            "file" => Data::Text(file.sibling(&text).as_str().to_owned()),
            "object" => match parse::<u32>(&text)? {
                0 => Data::Unset,
                id => Data::Link { map: None, id: id.to_string() },
            },
            // Without the project, it is not known whether an enum is one of flags. The field that it sets decides.
            _ if !kind.custom.is_empty() && self.enums.get(&kind.custom).is_none_or(|it| it.is_flags) => {
                let names = text.split(',').filter(|name| !name.is_empty()).map(str::to_owned).collect();
                Data::Flags { names, stored: Data::Text(text).into() }
            }
            _ => Data::Text(text),
        })
    }
}
