//! The runner, with a key that makes a hook panic.

use callboard::prelude::*;

const CRASH: Button = Button::new("crash");

#[derive(Clone, Serialize, Deserialize)]
struct Crasher;

impl Controller for Crasher {
    fn describe(this: &mut Describe<Self>) {
        this.on(|_, joined: &PlayerJoined, cx| Ok(cx.possess(joined.player, cx.actor())?));
    }

    fn input(&mut self, input: &mut Input, _: &mut Cx) -> Result {
        assert!(!input.pressed(CRASH), "<b>the key was pressed</b>");
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    callboard::main(runner::app().and_then(|app| {
        let yard = Level::new().place(Prefab::new().with(Crasher));
        app.to_builder()
            .button(CRASH, ["C"])
            .controller::<Crasher>("Crasher")
            .level("yard", yard)
            .first_level("yard")
            .build()
    }))
}
