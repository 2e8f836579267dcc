//! One actor on one chart, and short ways to see what it does.

use callboard_chart::{AddCharts, Signal, Statechart};
use callboard_core::{Actor, App, AppBuilder, Inspect, Source, Var, World, secs, testing::TestWorld};

pub fn scxml(body: &str) -> Source {
    let root = r#"<scxml xmlns="http://www.w3.org/2005/07/scxml" xmlns:game="urn:callboard:chart" version="1.0">"#;
    Source::new("test.scxml", format!("{root}{body}</scxml>"))
}

pub fn ron(fields: &str) -> Source {
    Source::new("test.ron", format!("Chart(format: 1, {fields})"))
}

/// An app with ten ticks to the second, and this file as the chart `test`.
pub fn app(chart: Source) -> AppBuilder {
    let mut app = App::builder();
    app.timestep(secs(0.1)).chart_file("test", chart);
    app
}

/// Why the app cannot be built.
#[track_caller]
pub fn refusal(app: &AppBuilder) -> String {
    app.build().expect_err("it should be refused").to_string()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "expected {parts:?} in:\n{text}");
}

/// What charts did since the last look: `+a` for an entry, `-a` for an exit, and what they logged.
pub fn story(world: &mut World) -> String {
    // What a patch enters is entered by no controller's hook.
    let words = world.take_trace().into_iter().filter_map(|entry| match (entry.type_name, entry.hook) {
        ("Statechart" | "", "enter") => Some(format!("+{}", entry.detail)),
        ("Statechart", "exit") => Some(format!("-{}", entry.detail)),
        (_, "log") => Some(entry.detail),
        _ => None,
    });
    words.collect::<Vec<_>>().join(" ")
}

pub struct Rig {
    pub world: TestWorld,
    pub actor: Actor,
}

impl Rig {
    #[track_caller]
    pub fn new(app: &AppBuilder) -> Self {
        let mut world = TestWorld::new(&app.build().unwrap_or_else(|error| panic!("{error}")));
        let actor = world.edit(|cx| cx.spawn(Statechart::new("test"))).unwrap();
        Self { world, actor }
    }

    /// A chart that has started, with the story of its start put aside.
    #[track_caller]
    pub fn started(chart: Source) -> Self {
        let mut rig = Self::new(&app(chart));
        rig.story();
        rig
    }

    pub fn story(&mut self) -> String {
        story(&mut self.world)
    }

    /// Queues these signals together, and tells what came of them.
    pub fn send(&mut self, signals: &str) -> String {
        let actor = self.actor;
        self.world.edit(|cx| signals.split(' ').for_each(|name| cx.send(actor, Signal::new(name.to_owned()))));
        self.story()
    }

    pub fn set(&mut self, name: &str, value: impl Into<Var>) -> String {
        let actor = self.actor;
        self.world.edit(|cx| cx.set_var(actor, name, value)).unwrap();
        self.story()
    }

    #[track_caller]
    pub fn run(&mut self, ticks: u32) -> String {
        self.world.run(ticks);
        self.story()
    }

    pub fn chart(&self) -> &Statechart {
        self.world.of(self.actor).unwrap()
    }

    pub fn leaves(&self) -> String {
        self.chart().leaves().collect::<Vec<_>>().join(" ")
    }

    pub fn number(&self, name: &str) -> f64 {
        self.world.var(self.actor, name).unwrap()
    }
}
