//! A JSON or XML file, checked for syntax and depth, that knows the line of every place in it.

use std::sync::Arc;

use callboard_core::Source;
use serde_json::value::RawValue;

use crate::node::{Json, Node};
use crate::relative::Relative;
use crate::report::{At, Result};

/// How deeply groups, properties and elements may nest.
pub(crate) const MAX_DEPTH: usize = 64;

/// The most elements in an XML file, or items in one JSON list: each costs far more memory than its text.
pub(crate) const MAX_ITEMS: usize = 8 << 20;

pub(crate) struct Document {
    name: Arc<str>,
    pub path: Relative,
    source: Source,
    /// The number of line ends before each block of the text.
    lines_before: Vec<u32>,
}

const BLOCK: usize = 128;

fn line_ends(bytes: &[u8]) -> u32 {
    bytes.iter().filter(|byte| **byte == b'\n').count() as u32
}

impl Document {
    pub fn new(name: Arc<str>, path: Relative, source: Source) -> Self {
        let mut lines_before = vec![0];
        for block in source.text().as_bytes().chunks(BLOCK) {
            lines_before.push(line_ends(block).saturating_add(lines_before[lines_before.len() - 1]));
        }
        Self { name, path, source, lines_before }
    }

    /// The text from its first significant character: XML allows nothing before its declaration, but people do.
    fn body(&self) -> &str {
        self.source.text().trim_ascii_start()
    }

    /// The place where `part`, a slice of this document's text, begins.
    pub fn place_of(&self, part: &str) -> At {
        let offset =
            part.as_ptr().addr().saturating_sub(self.source.text().as_ptr().addr()).min(self.source.text().len());
        let within = line_ends(&self.source.text().as_bytes()[offset - offset % BLOCK..offset]);
        At::line(self.name.clone(), self.lines_before[offset / BLOCK].saturating_add(within + 1))
    }

    /// The place `line` lines (from 1) into `part`.
    pub fn place_within(&self, part: &str, line: usize) -> At {
        self.place_of(part.split_inclusive('\n').take(line.max(1)).last().unwrap_or(part))
    }

    /// Parses the text, as XML or JSON by its first character, and hands the root to `read`.
    pub fn with_root<T>(&self, read: impl FnOnce(&Node) -> Result<T>) -> Result<T> {
        let body = self.body();
        if let Some(marker) = body.find("\n<<<<<<< ").filter(|_| body.contains("\n>>>>>>> ")) {
            return Err(self.place_of(&body[marker + 1..]).error("", "the file has an unresolved merge conflict"));
        }
        match body.as_bytes().first() {
            Some(b'<') => read(&Node::xml(self, self.parse_xml()?.root_element())),
            Some(b'{' | b'[') => read(&Json::root(self, self.parse_json()?).object()?),
            None => Err(self.place_of(body).error("", "the file is empty")),
            _ if body.starts_with("version https://git-lfs") => {
                Err(self.place_of(body).error("", "this is a Git LFS pointer; run `git lfs pull` to get the file"))
            }
            _ => Err(self.place_of(body).error("", "the file is neither JSON nor XML")),
        }
    }

    /// For a file that is one list: a JSON array, or the elements called `tag` in an XML root.
    pub fn with_list<T>(&self, tag: &str, read: impl FnOnce(&[Node]) -> Result<T>) -> Result<T> {
        if self.body().starts_with('[') {
            return read(&Json::root(self, self.parse_json()?).objects()?);
        }
        self.with_root(|root| read(&root.list("", &[tag])?))
    }

    fn parse_json(&self) -> Result<&RawValue> {
        serde_json::from_str(self.body()).map_err(|error| {
            let message = match error.is_eof() {
                true => "the JSON stops short; the file may be half written".to_owned(),
                false if follows_a_comma(self.body(), &error) => {
                    "bad JSON: a comma before a closing bracket".to_owned()
                }
                false => format!("bad JSON: {}", without_position(&error)),
            };
            self.place_within(self.body(), error.line()).error("", message)
        })
    }

    fn parse_xml(&self) -> Result<roxmltree::Document<'_>> {
        self.check_xml_nesting()?;
        // Early versions of Tiled wrote a DOCTYPE. Nothing is fetched for it.
        let options =
            roxmltree::ParsingOptions { allow_dtd: true, nodes_limit: MAX_ITEMS as u32, ..Default::default() };
        roxmltree::Document::parse_with_options(self.body(), options).map_err(|error| {
            let (line, message) = match error {
                roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::UnclosedRootNode => {
                    (usize::MAX, "the XML stops short; the file may be half written".to_owned())
                }
                roxmltree::Error::NodesLimitReached => {
                    (1, format!("the XML is past the limit of {MAX_ITEMS} nodes; save its layers as CSV or Base64"))
                }
                _ => (error.pos().row as usize, format!("bad XML: {error}")),
            };
            self.place_within(self.body(), line).error("", message)
        })
    }

    /// The readers recurse once per element, and the parser expands entities, so both are bounded before it runs.
    fn check_xml_nesting(&self) -> Result<()> {
        let (mut rest, mut depth) = (self.body(), 0_usize);
        while let Some(start) = rest.find('<') {
            let tag = &rest[start..];
            let past = |end: &str| tag.find(end).map_or("", |at| &tag[at + end.len()..]);
            rest = match tag.as_bytes().get(1) {
                Some(b'!') if tag.starts_with("<!--") => tag[4..].split_once("-->").map_or("", |(_, rest)| rest),
                Some(b'!') if tag.starts_with("<![CDATA[") => past("]]>"),
                Some(b'!') => {
                    let (declaration, rest) = split_tag(tag);
                    if declaration.contains('[') {
                        return Err(self.place_of(tag).error("", "a DOCTYPE that declares entities is not supported"));
                    }
                    rest
                }
                Some(b'?') => past("?>"),
                Some(b'/') => {
                    depth = depth.saturating_sub(1);
                    past(">")
                }
                _ => {
                    let (opening, rest) = split_tag(tag);
                    depth += usize::from(!opening.ends_with('/'));
                    rest
                }
            };
            if depth > MAX_DEPTH {
                return Err(self.place_of(tag).error("", format!("elements nest past the limit of {MAX_DEPTH}")));
            }
        }
        Ok(())
    }
}

/// Whether the error is at a closing bracket that follows a comma, which the parser reports as a missing value.
fn follows_a_comma(text: &str, error: &serde_json::Error) -> bool {
    let lines_before: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let before = text.get(..lines_before + error.column()).and_then(|read| read.strip_suffix([']', '}']));
    before.is_some_and(|before| before.trim_end().ends_with(','))
}

/// Splits at the first `>` outside quotes.
fn split_tag(tag: &str) -> (&str, &str) {
    let mut quote = None;
    for (at, byte) in tag.bytes().enumerate() {
        match (quote, byte) {
            (None, b'>') => return (&tag[..at], &tag[at + 1..]),
            (None, b'"' | b'\'') => quote = Some(byte),
            (Some(open), _) if open == byte => quote = None,
            _ => {}
        }
    }
    (tag, "")
}

/// A JSON error's text without its position, which counts from the start of the part that was parsed.
pub(crate) fn without_position(error: &serde_json::Error) -> String {
    let text = error.to_string();
    text.rsplit_once(" at line ").map_or(&*text, |(message, _)| message).to_owned()
}
