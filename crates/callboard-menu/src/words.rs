//! What a menu says: the game's messages, and the ready screens' own.

use callboard_2d::{Argument, Render2d, Translations};
use callboard_core::{FrameCx, Inspect, Player};
use callboard_host::{Action, HostAccess};

/// The ready screens' words in each language that they have, as `id = text` with `{ $name }` for a value.
const BUILT_IN: [(&str, &str); 2] = [("en", include_str!("../words/en.ftl")), ("ko", include_str!("../words/ko.ftl"))];

/// The text of a row.
///
/// A `&'static str` is the id of a message if the game's translations have one, and is otherwise shown as it is. A `String`
/// is always shown as it is, so what a player has typed is never taken for an id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Words(Kind);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Kind {
    Id(&'static str),
    Text(String),
}

impl From<&'static str> for Words {
    fn from(id: &'static str) -> Self {
        Self(Kind::Id(id))
    }
}

impl From<String> for Words {
    fn from(text: String) -> Self {
        Self(Kind::Text(text))
    }
}

impl Words {
    pub(crate) fn resolve(self, cx: &mut FrameCx) -> String {
        match self.0 {
            Kind::Id(id) => say(cx, id, &[]),
            Kind::Text(text) => text,
        }
    }
}

/// One of the game's messages, in which each action's name stands for the key that `player` should press for it.
///
/// That is `{ $jump }` for the button `jump`; `{ $steer-negative }` and `{ $steer-positive }` for the axis `steer`; and
/// `{ $quick-save }`, `{ $quick-load }` and `{ $rewind }`. With no player, the keys are on the device that was last used.
pub fn hint(cx: &mut FrameCx, id: &str, player: Option<Player>) -> String {
    let actions: Vec<_> = cx.devices().bindings().actions().map(|action| (action_id(action), action)).collect();
    let keys: Vec<_> =
        actions.iter().map(|(name, action)| (name.as_str(), cx.devices().prompt(player, *action).into())).collect();
    cx.translate(id, &keys)
}

/// What messages call an action.
pub(crate) fn action_id(action: Action) -> String {
    match action {
        Action::Negative(axis) => format!("{}-negative", axis.name()),
        Action::Positive(axis) => format!("{}-positive", axis.name()),
        Action::QuickSave => "quick-save".into(),
        Action::QuickLoad => "quick-load".into(),
        Action::Rewind => "rewind".into(),
        _ => action.to_string(),
    }
}

/// A message, or else its id.
pub(crate) fn say(cx: &mut FrameCx, id: &str, arguments: &[(&str, Argument)]) -> String {
    try_say(cx, id, arguments).unwrap_or_else(|| id.into())
}

/// The game's message in the player's language, or else the ready screens' own, or else the game's in its fallback language.
pub(crate) fn try_say(cx: &mut FrameCx, id: &str, arguments: &[(&str, Argument)]) -> Option<String> {
    if let Some(text) = cx.try_translate(id, arguments) {
        return Some(text);
    }
    let language = cx.language().unwrap_or_else(|| "en".into());
    let language = language.split('-').next().unwrap_or_default();
    match built_in(language, id).or_else(|| built_in("en", id)) {
        Some(pattern) => Some(fill(pattern, arguments)),
        None => cx.service::<Translations>().is_ok_and(|all| all.has_message(id)).then(|| cx.translate(id, arguments)),
    }
}

fn built_in(language: &str, id: &str) -> Option<&'static str> {
    let (_, file) = BUILT_IN.iter().find(|(tag, _)| *tag == language && id.starts_with("callboard-"))?;
    file.lines().find_map(|line| line.strip_prefix(id)?.strip_prefix(" = "))
}

/// Puts the values in, in one pass, so that a value which looks like a blank stays as it is.
fn fill(pattern: &str, arguments: &[(&str, Argument)]) -> String {
    let mut parts = pattern.split("{ $");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for (name, rest) in parts.filter_map(|part| part.split_once(" }")) {
        match arguments.iter().find(|(known, _)| *known == name) {
            Some((_, Argument::Number(number))) => text += &number.to_string(),
            Some((_, Argument::Text(value))) => text += value,
            _ => {}
        }
        text += rest;
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_has_the_same_messages_with_the_same_blanks_and_is_fluent() {
        let outline = |file: &'static str| -> Vec<_> {
            let messages = file.lines().filter_map(|line| line.split_once(" = "));
            let blanks = |text: &'static str| {
                let mut names: Vec<_> = text.split("{ $").skip(1).map(|part| part.split(' ').next()).collect();
                names.sort();
                names
            };
            messages.map(|(id, text)| (id, blanks(text))).collect()
        };
        for (tag, file) in BUILT_IN {
            assert_eq!(outline(file), outline(BUILT_IN[0].1));
            callboard_2d::Translations::default().add(tag, &callboard_core::Source::new("words.ftl", file)).unwrap();
        }
    }

    #[test]
    fn a_value_that_looks_like_a_blank_stays_text() {
        assert_eq!(fill("{ $a } and { $b }", &[("a", "{ $b }".into()), ("b", 2.into())]), "{ $b } and 2");
    }
}
