use std::{borrow::Cow, collections::BTreeMap, fmt};

use callboard_core::{ContentError, Source, tools::unknown};

#[cfg(feature = "translations")]
use super::fluent::Messages;
use crate::SharedStr;

/// The language that this machine's player reads. It is a local: the host sets it before a frame, from its settings.
///
/// It is a tag such as `ko` or `pt-BR`, or a system's locale such as `ko_KR.UTF-8`. With none, or with one that the game
/// lacks, text is in the game's [fallback language](Translations::set_fallback).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Language(Option<SharedStr>);

impl Language {
    /// The language of this tag.
    pub fn new(tag: &str) -> Self {
        let tag = tag.split(['.', '@']).next().unwrap_or_default().replace('_', "-");
        Self((!tag.is_empty()).then(|| tag.into()))
    }

    /// Its tag, if one is chosen.
    pub fn tag(&self) -> Option<&str> {
        self.0.as_deref()
    }
}

/// One of a game's languages, for a menu.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LanguageName {
    /// What [`Language::new`] takes, such as `ko`.
    pub tag: SharedStr,
    /// What it calls itself, such as `한국어`.
    pub name: SharedStr,
}

/// A value for a message's `{ $variable }`. Numbers choose plural forms. Text is put in as it is, and never parsed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Argument<'a> {
    /// A number.
    Number(f64),
    /// Text.
    Text(Cow<'a, str>),
}

macro_rules! argument_from_numbers {
    ($($number:ty)*) => {$(
        impl From<$number> for Argument<'_> {
            fn from(number: $number) -> Self {
                Self::Number(number as f64)
            }
        }
    )*};
}
argument_from_numbers!(u8 u16 u32 u64 usize i8 i16 i32 i64 f64);

/// It goes by the number's digits, so that `0.1` is not shown as `0.10000000149`.
impl From<f32> for Argument<'_> {
    fn from(number: f32) -> Self {
        Self::Number(number.to_string().parse().unwrap_or(number.into()))
    }
}

impl<'a> From<&'a str> for Argument<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Argument<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

/// The service that holds a game's [Fluent](https://projectfluent.org) messages. A package adds the files under
/// `content/translations`. Render hooks use it through [`Render2d::translate`](crate::Render2d::translate).
///
/// Without the feature `translations`, files are passed over, as suits a server.
#[derive(Clone, Default)]
pub struct Translations {
    languages: BTreeMap<SharedStr, Messages>,
    fallback: Option<SharedStr>,
}

/// A message, and what was wrong on the way to it.
pub(crate) struct Translated {
    pub text: Option<String>,
    pub problems: Vec<String>,
}

impl Translations {
    /// Adds a file of messages to a language, in place of any file with its path. An error has the file's line.
    pub fn add(&mut self, language: &str, file: &Source) -> Result<&mut Self, ContentError> {
        let tag = SharedStr::from(Messages::tag(language).map_err(|error| error.in_file(file.path()))?);
        let messages = Messages::with(self.languages.get(&tag), &tag, file)?;
        self.languages.insert(tag, messages);
        Ok(self)
    }

    /// Chooses the language to show if none is chosen, and for the messages that another lacks. Unless this is called it
    /// is English, or in a game that has no English, the first by tag.
    pub fn set_fallback(&mut self, language: &str) -> &mut Self {
        self.fallback = Language::new(language).0;
        self
    }

    /// The game's languages, sorted by tag. Each is named by its message `language-name`, or else by a built-in list.
    pub fn languages(&self) -> impl Iterator<Item = LanguageName> {
        self.languages.iter().map(|(tag, messages)| {
            let written = messages.format("language-name", &[], &mut Vec::new()).map(SharedStr::from);
            let known = OWN_NAMES.iter().find(|(known, _)| *known == &**tag).map(|&(_, name)| name.into());
            LanguageName { tag: tag.clone(), name: written.or(known).unwrap_or_else(|| tag.clone()) }
        })
    }

    /// The tag of the game's language that a player of this language is shown. It is `None` if the game has none.
    pub fn shown_for(&self, language: &Language) -> Option<&str> {
        self.chain(language).next().map(|(tag, _)| &**tag)
    }

    /// Whether the fallback language has a message.
    pub fn has_message(&self, id: &str) -> bool {
        self.translate(&Language::default(), id, &[], true).text.is_some()
    }

    /// The languages that match the player's, nearest first.
    fn matching(&self, tag: &str) -> impl Iterator<Item = (&SharedStr, &Messages)> + use<'_> {
        let tags = Messages::negotiate(tag, &self.languages);
        tags.into_iter().filter_map(|tag| self.languages.get_key_value(tag))
    }

    /// The languages to look for a message in, in order.
    fn chain(&self, language: &Language) -> impl Iterator<Item = (&SharedStr, &Messages)> + use<'_> {
        let fallback = std::iter::once_with(|| {
            self.matching(self.fallback.as_deref().unwrap_or("en")).next().or(self.languages.first_key_value())
        });
        self.matching(language.tag().unwrap_or_default()).chain(fallback.flatten())
    }

    /// The message in the player's language, or in a dialect of it. With `falls_back`, else in the fallback language.
    pub(crate) fn translate(
        &self,
        language: &Language,
        id: &str,
        arguments: &[(&str, Argument)],
        falls_back: bool,
    ) -> Translated {
        let (mut problems, mut chain) = (Vec::new(), self.chain(language).peekable());
        let primary = |tag: &str| tag.split('-').next().unwrap_or_default().to_owned();
        let shown = chain.peek().map(|(tag, _)| *tag);
        for (tag, messages) in chain {
            let foreign_to = shown.filter(|shown| primary(shown) != primary(tag));
            if foreign_to.is_some() && !falls_back {
                break;
            }
            let mut errors = Vec::new();
            if let Some(text) = messages.format(id, arguments, &mut errors) {
                problems.extend(foreign_to.map(|shown| format!("the language `{shown}` lacks the message `{id}`")));
                problems.extend(errors.iter().map(|error| format!("the message `{id}` in `{tag}`: {error}")));
                return Translated { text: Some(text), problems };
            }
        }
        Translated { text: None, problems }
    }

    /// Says that a message is missing, and which is nearest.
    pub(crate) fn missing(&self, id: &str) -> String {
        if !cfg!(feature = "translations") {
            return "messages are shown by their ids, since this build lacks the feature `translations`".into();
        }
        let mut ids: Vec<_> = self.languages.values().flat_map(Messages::ids).collect();
        ids.sort_unstable();
        ids.dedup();
        unknown("message", id, ids)
    }

    /// The error for an id that no language has.
    pub(crate) fn check_id(&self, id: &str) -> Result<(), String> {
        let is_known = self.languages.values().any(|messages| messages.format(id, &[], &mut Vec::new()).is_some());
        if is_known || !cfg!(feature = "translations") { Ok(()) } else { Err(self.missing(id)) }
    }

    pub(crate) fn check_fallback(&self) -> Result<(), String> {
        match &self.fallback {
            Some(tag) if cfg!(feature = "translations") && self.matching(tag).next().is_none() => {
                Err(unknown("fallback language", tag, self.languages.keys().map(|tag| &**tag)))
            }
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for Translations {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Translations").field("languages", &self.languages.keys()).finish_non_exhaustive()
    }
}

/// Stands in for one language's messages in a build that reads none.
#[cfg(not(feature = "translations"))]
#[derive(Clone)]
struct Messages;

#[cfg(not(feature = "translations"))]
impl Messages {
    fn tag(language: &str) -> Result<String, ContentError> {
        Ok(language.into())
    }

    fn with(_: Option<&Self>, _: &str, _: &Source) -> Result<Self, ContentError> {
        Ok(Self)
    }

    fn negotiate<'a>(_: &str, _: &'a BTreeMap<SharedStr, Self>) -> Vec<&'a str> {
        Vec::new()
    }

    fn ids(&self) -> impl Iterator<Item = &str> {
        std::iter::empty()
    }

    fn format(&self, _: &str, _: &[(&str, Argument)], _: &mut Vec<String>) -> Option<String> {
        None
    }
}

/// What the languages that games are most often sold in call themselves.
const OWN_NAMES: [(&str, &str); 32] = [
    ("bg", "Български"),
    ("cs", "Čeština"),
    ("da", "Dansk"),
    ("de", "Deutsch"),
    ("el", "Ελληνικά"),
    ("en", "English"),
    ("en-GB", "English (UK)"),
    ("en-US", "English (US)"),
    ("es", "Español"),
    ("fi", "Suomi"),
    ("fr", "Français"),
    ("hu", "Magyar"),
    ("id", "Bahasa Indonesia"),
    ("it", "Italiano"),
    ("ja", "日本語"),
    ("ko", "한국어"),
    ("nb", "Norsk"),
    ("nl", "Nederlands"),
    ("pl", "Polski"),
    ("pt", "Português"),
    ("pt-BR", "Português (Brasil)"),
    ("ro", "Română"),
    ("ru", "Русский"),
    ("sv", "Svenska"),
    ("tr", "Türkçe"),
    ("uk", "Українська"),
    ("vi", "Tiếng Việt"),
    ("zh", "中文"),
    ("zh-CN", "简体中文"),
    ("zh-Hans", "简体中文"),
    ("zh-Hant", "繁體中文"),
    ("zh-TW", "繁體中文"),
];
