//! Scripted input: lines such as `120 jump down`, `300 steer -0.5` and `60 @1 join`.

use std::collections::VecDeque;

use callboard_core::{
    Actions, App, Axis, Button, ContentError, Controls, Inputs, Inspect, KeyBinding, LocalRunner, Player, Refusal,
    Source, tools::nearest,
};

const EXAMPLE: &str = "a line is a tick, a button and `down` or `up`, such as `120 jump down`";

/// The changes that no tick has had yet, earliest first.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct InputFile(VecDeque<Line>);

#[derive(Debug, PartialEq)]
struct Line {
    tick: u64,
    player: Player,
    change: Change,
}

#[derive(Debug, PartialEq)]
enum Change {
    Button(&'static str, bool),
    Axis(&'static str, f32),
    Pointer(Option<[f32; 2]>),
    Join,
    Leave,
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

    /// Leaves a loaded world's runner as the ticks before would have. If the file says nothing about those, each player
    /// who is there or is named later goes on holding what they held.
    pub(crate) fn resume(&mut self, runner: &mut LocalRunner) -> Result<(), Refusal> {
        let (world, mut tick) = (runner.world().clone(), self.0.front().map_or(u64::MAX, |line| line.tick.max(1)));
        if tick > world.tick() {
            let named = world.players().filter(|&player| self.0.iter().any(|line| line.player == player));
            for player in runner.players().chain(named).collect::<Vec<_>>() {
                runner.join(player);
                let (pad, held) = (runner.pad_of(player), world.input_of(player));
                world
                    .app()
                    .buttons()
                    .iter()
                    .try_for_each(|it| pad.set(it.name(), held.held(Button::new(it.name()))))?;
                world
                    .app()
                    .axes()
                    .iter()
                    .try_for_each(|it| pad.set_axis(it.name(), held.axis(Axis::new(it.name()))))?;
                pad.point(held.pointer())?;
            }
            sample(runner);
        }
        let mut last = Vec::new();
        while tick <= world.tick() {
            self.feed(tick, runner)?;
            // Once a tick brings no change, none does until the next line.
            let idle = std::mem::replace(&mut last, sample(runner)) == last;
            tick = if idle { self.0.front().map_or(u64::MAX, |line| line.tick) } else { tick + 1 };
        }
        // Whoever has left and come back in those ticks is in the world, and must not leave it again.
        runner.forget_departures();
        Ok(())
    }

    /// Gives the runner the changes that are due by the tick that is about to run. A line seats the player that it names.
    pub(crate) fn feed(&mut self, tick: u64, runner: &mut LocalRunner) -> Result<(), Refusal> {
        while let Some(Line { player, change, .. }) = self.0.pop_front_if(|line| line.tick <= tick) {
            runner.join(player);
            match change {
                Change::Button(button, down) => runner.pad_of(player).set(button, down)?,
                Change::Axis(axis, value) => runner.pad_of(player).set_axis(axis, value)?,
                Change::Pointer(position) => runner.pad_of(player).point(position)?,
                Change::Join => {}
                Change::Leave => runner.leave(player),
            }
        }
        Ok(())
    }
}

/// Takes a tick's worth from each pad, for a tick that has run already.
fn sample(runner: &mut LocalRunner) -> Vec<Option<Controls>> {
    let (players, mut inputs): (Vec<_>, _) = (runner.players().collect(), Inputs::new());
    players.iter().for_each(|&player| runner.pad_of(player).sample(player, &mut inputs));
    players.iter().map(|&player| inputs.held_by(player)).collect()
}

/// The part of the file that is wrong, and why.
type SyntaxError<'a> = (&'a str, String);

fn parse_line<'a>(line: &'a str, app: &App) -> Result<Line, SyntaxError<'a>> {
    let mut words = line.split_whitespace();
    let mut word = |what| words.next().ok_or_else(|| (&line[line.len()..], format!("{what} is missing; {EXAMPLE}")));

    let tick = word("the tick")?;
    let tick = tick.parse().map_err(|_| (tick, format!("`{tick}` is not the number of a tick; {EXAMPLE}")))?;

    let find = |actions: &[KeyBinding], name| actions.iter().map(KeyBinding::name).find(|&action| action == name);
    let is_action = |name| find(app.buttons(), name).or(find(app.axes(), name)).is_some();
    // The game's own names come before this format's words, so that a file for one player means what it always has.
    let (mut name, mut player) = (word("the button")?, Player::FIRST);
    if let Some(seat) = name.strip_prefix('@').filter(|_| !is_action(name)) {
        let number = seat.parse().ok().filter(|&number| usize::from(number) < Actions::MAX_SEATS);
        player = Player::new(number.ok_or_else(|| (name, format!("a seat is from `@0` to `@7`, not `{name}`")))?);
        name = word("the button")?;
    }
    let change = match (find(app.buttons(), name), find(app.axes(), name), name) {
        (.., "join" | "leave") if line.ends_with(name) => {
            if name == "join" {
                Change::Join
            } else {
                Change::Leave
            }
        }
        (Some(button), ..) => match word("`down` or `up`")? {
            "down" => Change::Button(button, true),
            "up" => Change::Button(button, false),
            other => return Err((other, format!("a button goes `down` or `up`, not `{other}`"))),
        },
        (_, Some(axis), _) => {
            let value = word("the axis's value")?;
            let number = value.parse().ok().filter(|number| (-1.0..=1.0).contains(number));
            Change::Axis(axis, number.ok_or_else(|| (value, format!("an axis is from -1 to 1, not `{value}`")))?)
        }
        (.., "pointer") => match word("the pointer's x, or `none`,")? {
            "none" => Change::Pointer(None),
            x => Change::Pointer(Some([coordinate(x)?, coordinate(word("the pointer's y")?)?])),
        },
        _ => return Err((name, unknown_action(name, app))),
    };

    match words.next() {
        Some(extra) => Err((extra, format!("`{extra}` is one word too many; a comment begins with `#`"))),
        None => Ok(Line { tick, player, change }),
    }
}

fn coordinate(word: &str) -> Result<f32, SyntaxError<'_>> {
    word.parse()
        .ok()
        .filter(|number: &f32| number.is_finite())
        .ok_or_else(|| (word, format!("`{word}` is no position")))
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
    use callboard_core::World;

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
            file.feed(tick, &mut runner).unwrap();
            runner.tick();
            let input = runner.world().input_of(Player::FIRST);
            (u8::from(input.held(JUMP)), input.axis(STEER) as i8)
        });
        assert_eq!(seen, [(0, 1), (1, 1), (1, 1), (0, 1), (0, -1), (1, -1), (0, -1)]);
    }

    #[test]
    fn a_world_that_is_loaded_at_any_tick_gets_the_input_of_a_straight_run() {
        const KEYS: &str = "0 steer 0.3\n2 jump down\n2 jump up\n2 jump down\n9 jump up\n9 jump down\n12 jump up\n\
            3 @1 jump down\n3 @1 jump up\n4 @1 leave\n6 @1 pointer 4 -2.5\n6 @1 jump down\n11 @1 jump up\n13 @2 join";
        let run = |runner: &mut LocalRunner, file: &mut InputFile, until| {
            let ticks = (runner.world().tick() + 1..=until).map(|tick| {
                file.feed(tick, runner).unwrap();
                runner.tick();
                runner.world().checksum()
            });
            ticks.collect::<Vec<_>>()
        };
        let straight = run(&mut LocalRunner::new(World::new(&app(), 0)), &mut parse(KEYS).unwrap(), 15);
        let only_the_rest = (7, "9 jump up\n9 jump down\n12 jump up\n11 @1 jump up\n13 @2 join");
        for (saved_at, keys) in (0..15).map(|tick| (tick, KEYS)).chain([only_the_rest]) {
            let (mut runner, mut file) = (LocalRunner::new(World::new(&app(), 0)), parse(keys).unwrap());
            run(&mut runner, &mut parse(KEYS).unwrap(), saved_at);
            // As after a load, the runner has only the world.
            let mut runner = LocalRunner::new(runner.world().clone());
            file.resume(&mut runner).unwrap();
            assert_eq!(run(&mut runner, &mut file, 15), straight[saved_at as usize..], "saved at {saved_at}");
        }
    }

    #[test]
    fn a_line_can_be_for_another_player() {
        let mut file = parse("2 @1 join\n3 @1 jump down\n3 @1 pointer 4 -2.5\n4 @1 pointer none\n5 @1 leave").unwrap();
        let mut runner = LocalRunner::new(World::new(&app(), 0));
        let seen = [1, 2, 3, 4, 5].map(|tick| {
            file.feed(tick, &mut runner).unwrap();
            runner.tick();
            let input = runner.world().input_of(Player::new(1));
            (runner.world().players().count(), input.held(JUMP), input.pointer())
        });
        let pointing = Some([4.0, -2.5]);
        assert_eq!(seen, [(1, false, None), (2, false, None), (2, true, pointing), (2, true, None), (1, false, None)]);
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
            ("7 @8 jump up", "keys.txt:1:3: a seat is from `@0` to `@7`, not `@8`"),
            ("7 @1 pointer 3 inf", "keys.txt:1:16: `inf` is no position"),
            ("7 jump up now", "keys.txt:1:11: `now` is one word too many"),
            ("7 jump \u{1b}[2J", "keys.txt:1:8: a button goes `down` or `up`, not `\\u{1b}[2J`"),
        ] {
            let message = parse(text).unwrap_err().to_string();
            assert!(message.starts_with(expected), "{message}");
        }
    }
}
