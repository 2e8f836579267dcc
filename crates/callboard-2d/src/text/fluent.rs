//! One language's Fluent files.

use std::{collections::BTreeMap, sync::Arc};

use callboard_core::{ContentError, Limits, Source};
use fluent_bundle::{FluentArgs, FluentError, FluentResource, FluentValue, concurrent::FluentBundle};
use fluent_syntax::ast::Entry;
use unic_langid::LanguageIdentifier;

use super::Argument;
use crate::SharedStr;

const MAX_FILE_BYTES: usize = 16 << 20;

#[derive(Clone)]
pub(super) struct Messages {
    files: Vec<(Source, Arc<FluentResource>)>,
    bundle: Arc<FluentBundle<Arc<FluentResource>>>,
}

impl Messages {
    /// A language's tag in its usual spelling.
    pub fn tag(language: &str) -> Result<String, ContentError> {
        // The standard keeps longer first parts for later, so one of those is a name such as `english`.
        let parsed = language.parse::<LanguageIdentifier>().ok().filter(|tag| tag.language.as_str().len() <= 3);
        parsed.map(|tag| tag.to_string()).ok_or_else(|| {
            ContentError::new(format!("`{language}` is not a language's tag; use one such as `en`, `ko` or `pt-BR`"))
        })
    }

    /// The earlier files and this one, which replaces any of its path.
    pub fn with(earlier: Option<&Self>, tag: &str, file: &Source) -> Result<Self, ContentError> {
        let mut files = earlier.map(|earlier| earlier.files.clone()).unwrap_or_default();
        files.retain(|(other, _)| other.path() != file.path());
        files.push(parse(file)?);
        let mut bundle = FluentBundle::new_concurrent(tag.parse().into_iter().collect());
        // The marks matter only to text that runs right to left, and many fonts would show them.
        bundle.set_use_isolating(false);
        bundle.add_builtins().map_err(ContentError::new)?;
        for (source, resource) in &files {
            match bundle.add_resource(resource.clone()).err().as_deref() {
                Some([FluentError::Overriding { id, .. }, ..]) => {
                    let error = format!("the language `{tag}` has `{id}` twice; rename or remove one");
                    return Err(source.error_at(last_offset_of(id, resource), error));
                }
                Some([other, ..]) => return Err(ContentError::new(other).in_file(source.path())),
                _ => {}
            }
        }
        Ok(Self { files, bundle: Arc::new(bundle) })
    }

    /// The tags of those languages that a reader of `wanted` can read, nearest first.
    pub fn negotiate<'a>(wanted: &str, languages: &'a BTreeMap<SharedStr, Self>) -> Vec<&'a str> {
        let Ok(wanted) = wanted.parse::<LanguageIdentifier>() else { return Vec::new() };
        let distance = |other: &LanguageIdentifier| {
            let region = if other.region == wanted.region { 0 } else { 1 + u8::from(other.region.is_some()) };
            (*other != wanted, script_of(other) != script_of(&wanted), region)
        };
        let tags = languages.iter().filter_map(|(tag, messages)| Some((&**tag, messages.bundle.locales.first()?)));
        let mut found: Vec<_> = tags.filter(|(_, other)| other.language == wanted.language).collect();
        found.sort_by_key(|(_, other)| distance(other));
        found.into_iter().map(|(tag, _)| tag).collect()
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.files.iter().flat_map(|(_, resource)| resource.entries()).filter_map(|entry| match entry {
            Entry::Message(message) => Some(message.id.name),
            _ => None,
        })
    }

    /// `id` is a message's, or `message.attribute`.
    pub fn format(&self, id: &str, arguments: &[(&str, Argument)], problems: &mut Vec<String>) -> Option<String> {
        let pattern = match id.split_once('.') {
            Some((id, attribute)) => self.bundle.get_message(id)?.get_attribute(attribute)?.value(),
            None => self.bundle.get_message(id)?.value()?,
        };
        let values = arguments.iter().map(|(name, argument)| match argument {
            Argument::Number(number) => (*name, FluentValue::from(*number)),
            Argument::Text(text) => (*name, FluentValue::from(&**text)),
        });
        let (values, mut errors) = (values.collect::<FluentArgs>(), Vec::new());
        let text = self.bundle.format_pattern(pattern, Some(&values), &mut errors).into_owned();
        problems.extend(errors.iter().map(FluentError::to_string));
        Some(text)
    }
}

/// Systems name Chinese by its region, and games often by its script.
fn script_of(tag: &LanguageIdentifier) -> Option<&str> {
    let by_region = match tag.region.as_ref().map(|region| region.as_str()) {
        Some("TW" | "HK" | "MO") => "Hant",
        _ => "Hans",
    };
    tag.script.as_ref().map(|script| script.as_str()).or((tag.language == "zh").then_some(by_region))
}

/// The source that is returned has the resource's offsets.
fn parse(file: &Source) -> Result<(Source, Arc<FluentResource>), ContentError> {
    if file.text().len() > MAX_FILE_BYTES {
        let error = format!("the file is over the limit of {} MiB", MAX_FILE_BYTES >> 20);
        return Err(ContentError::new(error).in_file(file.path()));
    }
    // The parser takes a lone CR for text, and keeps the CR of a blank line within a message. It also keeps
    // spaces at the end of a line, which nobody can see in the file, and which would put centred text off its middle.
    let text = file.text().replace("\r\n", "\n");
    let lines: Vec<_> = text.split(['\n', '\r']).map(|line| line.trim_end_matches([' ', '\t'])).collect();
    let source = Source::new(file.path(), lines.join("\n"));
    check_nesting(&source)?;
    match FluentResource::try_new(source.text().into()) {
        Ok(resource) => Ok((source, Arc::new(resource))),
        Err((_, errors)) => {
            let (offset, cause) = errors.first().map(|error| (error.pos.start, error.to_string())).unwrap_or_default();
            let line = source.text()[..source.text().floor_char_boundary(offset)].rsplit('\n').next();
            let start = offset - line.unwrap_or_default().len().min(offset);
            let has_tab = source.text().get(start..).is_some_and(|line| line.trim_start_matches(' ').starts_with('\t'));
            Err(source.error_at(offset, if has_tab { "Fluent is indented with spaces, not tabs" } else { &cause }))
        }
    }
}

/// The parser recurses for each `{` and each call, so a file could overflow the stack.
fn check_nesting(source: &Source) -> Result<(), ContentError> {
    let (mut open, mut offset) = (Vec::new(), 0);
    for line in source.text().split_inclusive('\n') {
        let (mut characters, mut last) = (line.char_indices(), '{');
        while let Some((at, character)) = characters.next().filter(|_| !(open.is_empty() && line.starts_with('#'))) {
            match character {
                '"' if !open.is_empty() && matches!(last, '{' | '(' | ',' | ':') => {
                    while let Some((_, quoted)) = characters.next().filter(|&(_, quoted)| quoted != '"') {
                        if quoted == '\\' {
                            characters.next();
                        }
                    }
                }
                '{' => open.push(character),
                '(' if !open.is_empty() => open.push(character),
                ')' => _ = open.pop_if(|last| *last == '('),
                '}' => open.truncate(open.iter().rposition(|&opened| opened == '{').unwrap_or(0)),
                _ => {}
            }
            if open.len() > Limits::NESTING {
                return Err(source.error_at(offset + at, format!("this nests more than {} deep", Limits::NESTING)));
            }
            last = if character == ' ' { last } else { character };
        }
        offset += line.len();
    }
    Ok(())
}

/// Where the last message or term of this name begins.
fn last_offset_of(id: &str, resource: &FluentResource) -> usize {
    let names = resource.entries().filter_map(|entry| match entry {
        Entry::Message(message) => Some(message.id.name),
        Entry::Term(term) => Some(term.id.name),
        _ => None,
    });
    // A name is a slice of the source.
    let offsets = names.filter(|name| *name == id).map(|name| name.as_ptr().addr() - resource.source().as_ptr().addr());
    offsets.last().unwrap_or(0)
}
