//! The XML under a chart: which elements are ours, their attributes, and their places.

use std::fmt;

use callboard_core::tools::nearest;
use roxmltree::{Document, Error, Node, ParsingOptions, TextPos};

use crate::{
    diagnostic::{Diagnostic, Location, quoted},
    limits,
    model::SourceText,
};

/// The namespace of what a chart can ask of the game beyond SCXML.
const GAME: &str = "urn:callboard:chart";

const SUPPORTED: [&str; 19] = [
    "scxml",
    "state",
    "parallel",
    "final",
    "initial",
    "history",
    "transition",
    "onentry",
    "onexit",
    "datamodel",
    "data",
    "assign",
    "raise",
    "send",
    "cancel",
    "if",
    "elseif",
    "else",
    "log",
];
const NEEDS_SCRIPTS: [&str; 4] = ["script", "invoke", "foreach", "finalize"];
const CARRIES_DATA: [&str; 3] = ["donedata", "param", "content"];

pub(super) fn parse(text: &str) -> Result<Document<'_>, Diagnostic> {
    // A bare DOCTYPE is harmless. Declared entities can expand without bound or name other files.
    let entity = text.find("<!ENTITY");
    let options = ParsingOptions { allow_dtd: entity.is_none(), ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|error| match (error, entity) {
        (Error::DtdDetected, Some(offset)) => Diagnostic::new(
            Some(offset),
            "",
            "XML entity declarations (`<!ENTITY` in a DTD) are refused; write the text out",
        ),
        (error, _) => {
            let at_end = matches!(error, Error::UnclosedRootNode | Error::UnexpectedEndOfStream);
            let offset = if at_end { text.trim_end().len() } else { offset_of(text, error.pos()) };
            Diagnostic::new(Some(offset), "", format!("this is not well-formed XML: {error}"))
        }
    })
}

fn offset_of(text: &str, position: TextPos) -> usize {
    let line: usize = text.split_inclusive('\n').take(position.row as usize - 1).map(str::len).sum();
    line + text[line..].chars().take(position.col as usize - 1).map(char::len_utf8).sum::<usize>()
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tag<'a> {
    Scxml(&'a str),
    Game(&'a str),
}

impl fmt::Display for Tag<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (Self::Scxml(name) | Self::Game(name)) = self;
        f.write_str(&quoted(&format!("<{name}>")))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    pub node: Node<'a, 'a>,
    pub tag: Tag<'a>,
    pub location: Location,
    /// How many states are around it, or inside a block of actions how many `<if>`s.
    depth: usize,
}

impl Element<'_> {
    pub fn misplaced(self, parent: Element) -> Diagnostic {
        Diagnostic::new(self.location, "", format!("{} cannot be inside {}", self.tag, parent.tag))
    }
}

pub(super) struct Reader<'a> {
    /// The namespace of SCXML elements, which is taken from the root: old editors save a draft's namespace, and people
    /// often write none.
    namespace: Option<&'a str>,
    pub unnamed: u32,
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    pub fn new(document: &'a Document<'a>) -> Result<(Self, Element<'a>), Diagnostic> {
        let node = document.root_element();
        let reader = Self { namespace: node.tag_name().namespace(), unnamed: 0, warnings: Vec::new() };
        let root =
            Element { node, tag: Tag::Scxml(node.tag_name().name()), location: Some(node.range().start), depth: 0 };
        if root.tag != Tag::Scxml("scxml") {
            return Err(Diagnostic::new(root.location, "", format!("the root element is {}, not `<scxml>`", root.tag)));
        }
        Ok((reader, root))
    }

    /// The child elements that mean something here. Those of an editor are passed over, with all that is in them.
    pub fn children(&mut self, parent: Element<'a>) -> Result<Vec<Element<'a>>, Diagnostic> {
        let mut children = Vec::new();
        for node in parent.node.children().filter(Node::is_element) {
            let (name, location) = (node.tag_name().name(), Some(node.range().start));
            let (tag, known): (_, &[&str]) = match node.tag_name().namespace() {
                Some(GAME) => (Tag::Game(name), &["call", "update"]),
                namespace if namespace == self.namespace => (Tag::Scxml(name), &SUPPORTED),
                // A file that gives its root a prefix and forgets it further down.
                None if SUPPORTED.contains(&name) || NEEDS_SCRIPTS.contains(&name) => (Tag::Scxml(name), &SUPPORTED),
                _ => continue,
            };
            let diagnostic = |problem: &str| Diagnostic::new(location, "", format!("{tag} {problem}"));
            if NEEDS_SCRIPTS.contains(&name) {
                return Err(diagnostic(
                    "is not supported: there is no script engine; have the game register a guard or an action",
                ));
            } else if CARRIES_DATA.contains(&name) {
                return Err(diagnostic("is not supported: a chart's events carry no data; use a variable"));
            } else if !known.contains(&name) {
                let unknown =
                    diagnostic("is not an element that a chart can have").nearest(name, known.iter().copied());
                if unknown.suggestion.is_some() || matches!(tag, Tag::Game(_)) {
                    return Err(unknown);
                }
                self.warnings.push(diagnostic("is not SCXML, and is passed over"));
                continue;
            }
            let depth = match name {
                "state" | "parallel" | "final" | "history" | "if" => parent.depth + 1,
                _ => 0,
            };
            if depth > limits::NESTING {
                return Err(Diagnostic::too_deep(location, "elements"));
            }
            children.push(Element { node, tag, location, depth });
        }
        Ok(children)
    }

    /// Warns of an attribute that looks like a misspelling of a known one. Any other is taken to be an editor's.
    pub fn attributes(&mut self, element: Element, known: &[&str]) {
        for attribute in element.node.attributes().filter(|a| a.namespace().is_none() && !known.contains(&a.name())) {
            if let Some(meant) = nearest(attribute.name(), known.iter().copied()).filter(|meant| meant.len() > 2) {
                let message =
                    format!("{} has no attribute {}, so it is passed over", element.tag, quoted(attribute.name()));
                let warning = Diagnostic::new(Some(attribute.range().start), "", message);
                self.warnings.push(Diagnostic { suggestion: Some(meant.to_owned()), ..warning });
            }
        }
    }

    /// An attribute's text. An empty one counts as missing, since editors save an empty attribute for a field that was
    /// left blank.
    fn attribute(&self, element: Element, namespace: Option<&str>, name: &str) -> Option<SourceText> {
        let attribute = element.node.attributes().find(|a| a.namespace() == namespace && a.name() == name)?;
        let text = attribute.value().trim();
        (!text.is_empty()).then(|| SourceText { text: text.to_owned(), location: Some(attribute.range().start) })
    }

    pub fn optional(&self, element: Element, name: &str) -> Option<SourceText> {
        self.attribute(element, None, name)
    }

    pub fn extension(&self, element: Element, name: &str) -> Option<SourceText> {
        self.attribute(element, Some(GAME), name)
    }

    pub fn required(&self, element: Element, name: &'static str) -> Result<SourceText, Diagnostic> {
        self.optional(element, name)
            .ok_or_else(|| Diagnostic::new(element.location, name, format!("{} needs `{name}`", element.tag)))
    }

    pub fn list(&self, element: Element, name: &str) -> Vec<SourceText> {
        let SourceText { text, location } = self.optional(element, name).unwrap_or_default();
        text.split_whitespace().map(|word| SourceText { text: word.to_owned(), location }).collect()
    }

    /// Whether the attribute has the second of its two values; the first is the default.
    pub fn choice(&self, element: Element, name: &'static str, values: [&str; 2]) -> Result<bool, Diagnostic> {
        match self.optional(element, name) {
            Some(SourceText { text, location }) if !values.contains(&&*text) => {
                let message = format!("{} is neither `{}` nor `{}`", quoted(&text), values[0], values[1]);
                Err(Diagnostic::new(location, name, message).nearest(&text, values))
            }
            value => Ok(value.is_some_and(|value| value.text == values[1])),
        }
    }

    pub fn refuse(&self, element: Element, unsupported: &[&'static str]) -> Result<(), Diagnostic> {
        match unsupported.iter().find_map(|name| Some((name, self.optional(element, name)?))) {
            Some((name, value)) => {
                Err(Diagnostic::new(value.location, name, format!("`{name}` on {} is not supported", element.tag)))
            }
            None => Ok(()),
        }
    }
}
