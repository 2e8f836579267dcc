//! Scripted input: lines such as `120 jump down` and `300 steer -0.5`.

use std::collections::VecDeque;

use callboard_core::{
    App, Axis, Button, ContentError, Inputs, Inspect, KeyBinding, Pad, Player, Refusal, Source, World, tools::nearest,
};

const EXAMPLE: &str = "a line is a tick, a button and `down` or `up`, such as `120 jump down`";

/// The changes that no tick has had yet, earliest first.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct InputFile(VecDeque<Line>);

#[derive(Debug, PartialEq)]
struct Line {
    tick: u64,
    action: &'static str,
    change: Change,
}

#[derive(Debug, PartialEq)]
enum Change {
    Button(bool),
    Axis(f32),
}

impl InputFile {
    /// Checks every line against the app's buttons and axes. Lines may come in any order.
    pub(crate) fn parse(source: &Source, app: &App) -> Result<Self, ContentError> {
        let text = source.text();
        let mut lines = Vec::new();
        for line in text.split(['\n', '\r']) {
            let line = line.split('#').next().unwrap_or_default().trim();
            if !line.is_empty() {
                let locate =
                    |(word, cause): SyntaxError| source.error_at(word.as_ptr().addr() - text.as_ptr().addr(), cause);
                lines.push(parse_line(line, app).map_err(locate)?);
            }
        }
        lines.sort_by_key(|line| line.tick);
        Ok(Self(lines.into()))
    }

    /// The pad as the ticks before a loaded world would have left it. If the file says nothing about those, it holds
    /// what the world's player held.
    pub(crate) fn resume(&mut self, world: &World) -> Result<Pad, Refusal> {
        let (mut pad, held) = (Pad::new(world.app()), world.input_of(Player::FIRST));
        let mut tick = self.0.front().map_or(u64::MAX, |line| line.tick.max(1));
        if tick > world.tick() {
            world.app().buttons().iter().try_for_each(|it| pad.set(it.name(), held.held(Button::new(it.name()))))?;
            world.app().axes().iter().try_for_each(|it| pad.set_axis(it.name(), held.axis(Axis::new(it.name()))))?;
            pad.sample(Player::FIRST, &mut Inputs::new());
        }
        let mut last = None;
        while tick <= world.tick() {
            let mut inputs = Inputs::new();
            self.feed(tick, &mut pad)?;
            pad.sample(Player::FIRST, &mut inputs);
            // Once a tick brings no change, none does until the next line.
            let idle = std::mem::replace(&mut last, inputs.held_by(Player::FIRST)) == last;
            tick = if idle { self.0.front().map_or(u64::MAX, |line| line.tick) } else { tick + 1 };
        }
        Ok(pad)
    }

    /// Gives the pad the changes that are due by the tick that is about to run.
    pub(crate) fn feed(&mut self, tick: u64, pad: &mut Pad) -> Result<(), Refusal> {
        while let Some(line) = self.0.pop_front_if(|line| line.tick <= tick) {
            match line.change {
                Change::Button(down) => pad.set(line.action, down)?,
                Change::Axis(value) => pad.set_axis(line.action, value)?,
            }
        }
        Ok(())
    }
}

/// The part of the file that is wrong, and why.
type SyntaxError<'a> = (&'a str, String);

fn parse_line<'a>(line: &'a str, app: &App) -> Result<Line, SyntaxError<'a>> {
    let mut words = line.split_whitespace();
    let mut word = |what| words.next().ok_or_else(|| (&line[line.len()..], format!("{what} is missing; {EXAMPLE}")));

    let tick = word("the tick")?;
    let tick = tick.parse().map_err(|_| (tick, format!("`{tick}` is not the number of a tick; {EXAMPLE}")))?;

    let name = word("the button")?;
    let find = |actions: &[KeyBinding]| actions.iter().map(KeyBinding::name).find(|&action| action == name);
    let (action, change) = if let Some(button) = find(app.buttons()) {
        match word("`down` or `up`")? {
            "down" => (button, Change::Button(true)),
            "up" => (button, Change::Button(false)),
            other => return Err((other, format!("a button goes `down` or `up`, not `{other}`"))),
        }
    } else if let Some(axis) = find(app.axes()) {
        let value = word("the axis's value")?;
        let number = value.parse().ok().filter(|number| (-1.0..=1.0).contains(number));
        (axis, Change::Axis(number.ok_or_else(|| (value, format!("an axis is from -1 to 1, not `{value}`")))?))
    } else {
        return Err((name, unknown_action(name, app)));
    };

    match words.next() {
        Some(extra) => Err((extra, format!("`{extra}` is one word too many; a comment begins with `#`"))),
        None => Ok(Line { tick, action, change }),
    }
}

fn unknown_action(name: &str, app: &App) -> String {
    let known: Vec<_> = app.buttons().iter().chain(app.axes()).map(KeyBinding::name).collect();
    let advice = match nearest(name, known.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None if known.is_empty() => "this game has none".into(),
        None => format!("this game has `{}`", known.join("`, `")),
    };
    format!("unknown button or axis `{name}`; {advice}")
}

#[cfg(test)]
mod tests {
    use callboard_core::LocalRunner;

    use super::*;

    const JUMP: Button = Button::new("jump");
    const STEER: Axis = Axis::new("steer");

    fn app() -> App {
        App::builder().button(JUMP, []).axis(STEER, [], []).build().unwrap()
    }

    fn parse(text: &'static str) -> Result<InputFile, ContentError> {
        InputFile::parse(&Source::new("keys.txt", text), &app())
    }

    #[test]
    fn each_change_is_seen_by_the_tick_that_it_names() {
        let mut file = parse(include_str!("../../tests/fixtures/input-1.txt")).unwrap();
        let mut runner = LocalRunner::new(World::new(&app(), 0));
        let seen = [1, 2, 3, 4, 5, 6, 7].map(|tick| {
            file.feed(tick, runner.pad()).unwrap();
            runner.tick();
            let input = runner.world().input_of(Player::FIRST);
            (u8::from(input.held(JUMP)), input.axis(STEER) as i8)
        });
        assert_eq!(seen, [(0, 1), (1, 1), (1, 1), (0, 1), (0, -1), (1, -1), (0, -1)]);
    }

    #[test]
    fn a_world_that_is_loaded_at_any_tick_gets_the_input_of_a_straight_run() {
        const KEYS: &str = "0 steer 0.3\n2 jump down\n2 jump up\n2 jump down\n9 jump up\n9 jump down\n12 jump up";
        let run = |runner: &mut LocalRunner, file: &mut InputFile, until| {
            let ticks = (runner.world().tick() + 1..=until).map(|tick| {
                file.feed(tick, runner.pad()).unwrap();
                runner.tick();
                runner.world().checksum()
            });
            ticks.collect::<Vec<_>>()
        };
        let straight = run(&mut LocalRunner::new(World::new(&app(), 0)), &mut parse(KEYS).unwrap(), 15);
        let only_the_rest = (7, "9 jump up\n9 jump down\n12 jump up");
        for (saved_at, keys) in (0..15).map(|tick| (tick, KEYS)).chain([only_the_rest]) {
            let (mut runner, mut file) = (LocalRunner::new(World::new(&app(), 0)), parse(keys).unwrap());
            run(&mut runner, &mut parse(KEYS).unwrap(), saved_at);
            *runner.pad() = file.resume(runner.world()).unwrap();
            assert_eq!(run(&mut runner, &mut file, 15), straight[saved_at as usize..], "saved at {saved_at}");
        }
    }

    #[test]
    fn the_way_that_a_file_was_saved_makes_no_difference() {
        let clean = parse("120 jump down\n126 jump up\n").unwrap();
        assert_eq!(clean.0.len(), 2);
        for text in [
            "\u{feff}120 jump down\r\n126 jump up\r\n",
            "120 jump down\r126 jump up",
            "# прыжок\n\n\t120\tjump\u{a0} down# go\n  \n126 jump up  # 跳",
            "126 jump up\n120 jump down",
        ] {
            assert_eq!(parse(text).unwrap(), clean, "{text:?}");
        }
    }

    #[test]
    fn a_mistake_is_named_with_its_file_line_and_column() {
        for (text, expected) in [
            ("\u{feff}1 jump up\r\n2 jmup down", "keys.txt:2:3: unknown button or axis `jmup`; did you mean `jump`?"),
            ("1 fire down", "keys.txt:1:3: unknown button or axis `fire`; this game has `jump`, `steer`"),
            ("# é\n-1 jump down", "keys.txt:2:1: `-1` is not the number of a tick"),
            ("99999999999999999999 jump up", "keys.txt:1:1: `99999999999999999999` is not the number of a tick"),
            ("7", "keys.txt:1:2: the button is missing"),
            ("7 jump # down", "keys.txt:1:7: `down` or `up` is missing"),
            ("7 jump pressed", "keys.txt:1:8: a button goes `down` or `up`, not `pressed`"),
            ("7 steer NaN", "keys.txt:1:9: an axis is from -1 to 1, not `NaN`"),
            ("7 jump up now", "keys.txt:1:11: `now` is one word too many"),
            ("7 jump \u{1b}[2J", "keys.txt:1:8: a button goes `down` or `up`, not `\\u{1b}[2J`"),
        ] {
            let message = parse(text).unwrap_err().to_string();
            assert!(message.starts_with(expected), "{message}");
        }
    }
}
