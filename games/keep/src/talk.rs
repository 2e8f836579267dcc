//! Talks. Each is a chart under `content/charts`, whose states within `talking` are the ids of messages. A message's
//! attributes `a`, `b` and `c` are the answers, and the chart hears the chosen one as a signal.

use callboard::prelude::*;

/// How near a hero must stand to speak, in pixels.
pub(crate) const EARSHOT: f32 = 30.0;
pub(crate) const ANSWERS: [&str; 3] = ["a", "b", "c"];

pub(crate) fn plugin(app: &mut AppBuilder) {
    app.controller::<Talker>("Talker").command::<Answer>("Answer");
}

/// The number of the answer that a player gives for the whole party.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Answer(pub u8);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Talker;

impl Controller for Talker {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Statechart>().on(|_, answer: &Command<Answer>, cx| {
            if let Some(&name) = ANSWERS.get(usize::from(answer.value.0)) {
                cx.send(cx.me(), Signal::new(name));
            }
            Ok(())
        });
    }
}

/// Whom a hero could speak to.
pub(crate) fn listener(cx: &impl Inspect, hero: Actor) -> Option<Actor> {
    cx.nearest(hero, cx.actors::<Talker>()).filter(|(_, way)| way.length() < EARSHOT).map(|(talker, _)| talker)
}

/// Has a hero speak to whoever is near, and says whether anybody is.
pub(crate) fn begin(cx: &mut Cx) -> bool {
    listener(cx, cx.me()).inspect(|&talker| cx.send(talker, Signal::new("talk"))).is_some()
}

/// The id of what is being said, if the party is in a talk.
pub fn line(cx: &impl Inspect) -> Option<&str> {
    let mut charts = cx.actors::<Talker>().filter_map(|talker| cx.of::<Statechart>(talker).ok());
    charts.find(|chart| chart.is_in("talking"))?.leaves().next()
}
