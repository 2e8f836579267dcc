//! Draws a chart as a Mermaid state diagram.

use std::fmt::{Result, Write};

use super::{Outline, StateKind, StateOutline};

/// States are called `s0`, `s1` and so on, so that a user's text appears only in labels, where it is escaped.
pub(super) fn draw(outline: &Outline) -> String {
    let states = outline.states();
    let mut drawing = Drawing { states, out: String::from("stateDiagram-v2\n"), arrows: String::new() };
    let top: Vec<usize> = (0..states.len()).filter(|state| states[*state].parent().is_none()).collect();
    // Writing to a `String` cannot fail.
    let _ = drawing.contents(None, &top, outline.initial());
    drawing.out + &drawing.arrows
}

struct Drawing<'a> {
    states: &'a [StateOutline],
    out: String,
    /// The transitions' arrows. They come last and at the top level: Mermaid moves a state into whichever block last
    /// mentions it.
    arrows: String,
}

impl Drawing<'_> {
    fn contents(&mut self, outer: Option<usize>, children: &[usize], initial: &[usize]) -> Result {
        let states = self.states;
        let indent = "    ".repeat(outer.map_or(1, |outer| states[outer].depth() + 2));
        for (position, &child) in children.iter().enumerate() {
            if position > 0 && outer.is_some_and(|outer| states[outer].kind() == StateKind::Parallel) {
                writeln!(self.out, "{indent}--")?;
            }
            self.state(child, &indent)?;
        }
        for &target in initial {
            // An arrow from here to a deeper state would pull that state out of its parent.
            let mut upwards = std::iter::successors(Some(target), |state| states[*state].parent());
            match upwards.find(|state| states[*state].parent() == outer).filter(|child| *child != target) {
                Some(child) => writeln!(self.out, "{indent}[*] --> s{child} : in {}", escape(states[target].name()))?,
                None => writeln!(self.out, "{indent}[*] --> s{target}")?,
            }
        }
        Ok(())
    }

    fn state(&mut self, index: usize, indent: &str) -> Result {
        let state = &self.states[index];
        let mark = match state.kind() {
            StateKind::ShallowHistory => " (H)",
            StateKind::DeepHistory => " (H#42;)",
            _ => "",
        };
        write!(self.out, "{indent}state \"{}{mark}\" as s{index}", escape(state.name()))?;
        if state.children().is_empty() {
            for default in state.initial() {
                writeln!(self.arrows, "    s{index} --> s{default} : default")?;
            }
        } else {
            writeln!(self.out, " {{")?;
            self.contents(Some(index), state.children(), state.initial())?;
            write!(self.out, "{indent}}}")?;
        }
        writeln!(self.out)?;
        if state.kind() == StateKind::Final {
            writeln!(self.out, "{indent}s{index} --> [*]")?;
        }
        for transition in state.transitions() {
            let label = escape(transition.label());
            if transition.targets().is_empty() {
                writeln!(self.arrows, "    s{index} --> s{index} : {}", format!("{label} (stays)").trim_start())?;
            }
            for target in transition.targets() {
                let colon = if label.is_empty() { "" } else { " : " };
                writeln!(self.arrows, "    s{index} --> s{target}{colon}{label}")?;
            }
        }
        Ok(())
    }
}

/// Writes as a numbered entity all that Mermaid, Markdown or HTML could read as anything but text.
fn escape(text: &str) -> String {
    let chars: Vec<char> = text.chars().collect();
    let mut out = String::new();
    for (index, &c) in chars.iter().enumerate() {
        let between_letters = index > 0
            && chars[index - 1].is_alphanumeric()
            && chars.get(index + 1).is_some_and(|c| c.is_alphanumeric());
        let plain = match c {
            // Mermaid takes `direction LR` for a command wherever on a line it stands.
            ' ' => {
                index > 0
                    && !chars[index.saturating_sub(9)..index]
                        .iter()
                        .collect::<String>()
                        .eq_ignore_ascii_case("direction")
            }
            '_' | '-' | '.' => between_letters,
            _ => c.is_alphanumeric(),
        };
        if plain { out.push(c) } else { out += &format!("#{};", u32::from(c)) }
    }
    // And it takes the same word at the end of a line, with the next line's first word, for one too.
    if out.to_ascii_lowercase().ends_with("direction") {
        let last = out.pop().map_or(0, u32::from);
        out += &format!("#{last};");
    }
    out
}
