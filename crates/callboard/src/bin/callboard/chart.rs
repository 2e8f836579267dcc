//! `chart`: runs a chart on an actor in a real world, or draws it.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use callboard::{
    Actor, App, Error, Inputs, Inspect, Result, Source, Time, Var, World,
    chart::{AddCharts, Chart, Outline, Signal, Statechart, parse_duration},
    secs,
    tools::{nearest, printable},
};

const NAME: &str = "chart";
/// A wait that takes more ticks than this is refused, as it would run for minutes.
const MAX_TICKS: u64 = 100_000_000;

#[derive(clap::Args)]
pub(crate) struct RunChart {
    /// A chart in RON or SCXML
    file: PathBuf,
    /// An event's name, a wait such as +100ms or +2s, or a write to a variable such as health=0
    #[arg(value_name = "STEP", value_parser = Step::parse)]
    steps: Vec<Step>,
    /// Print the active leaf states as a JSON array, at the start and after each step
    #[arg(long)]
    json: bool,
    /// Draw the chart as a Mermaid diagram instead of running it
    #[arg(long, conflicts_with_all = ["steps", "json", "trace"])]
    mermaid: bool,
    /// Give the actor a variable before the chart starts
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = assignment)]
    vars: Vec<(String, Var)>,
    /// Run a game's chart: its guards are false, and its actions, states and sequences do nothing
    #[arg(long)]
    stand_ins: bool,
    /// Make this guard of the game true
    #[arg(long = "guard", value_name = "NAME")]
    guards: Vec<String>,
    /// List every entry and exit on standard error
    #[arg(long)]
    trace: bool,
}

#[derive(Clone)]
struct Step {
    text: String,
    kind: StepKind,
}

#[derive(Clone)]
enum StepKind {
    Send,
    Wait(Time),
    Set(String, Var),
}

impl Step {
    fn parse(text: &str) -> Result<Self, String> {
        let kind = match text.strip_prefix('+') {
            Some(wait) => StepKind::Wait(parse_duration(wait).map_err(|error| error.to_string())?),
            None if text.contains('=') => assignment(text).map(|(name, value)| StepKind::Set(name, value))?,
            None if text.trim().is_empty() => return Err("an event needs a name".into()),
            None => StepKind::Send,
        };
        Ok(Self { text: text.to_owned(), kind })
    }
}

fn assignment(text: &str) -> Result<(String, Var), String> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("write NAME=VALUE")?;
    let number = value.parse().ok().filter(|number: &f64| number.is_finite());
    Ok((name.to_owned(), value.parse().map(Var::Bool).ok().or(number.map(Var::Number)).unwrap_or_else(|| value.into())))
}

impl RunChart {
    pub(crate) fn execute(&self) -> Result<ExitCode> {
        let chart = Chart::from_source(&Source::read(&self.file)?)?;
        let outline = chart.outline()?;
        if self.mermaid {
            for warning in outline.warnings() {
                tracing::warn!("{warning}");
            }
            io::stdout().write_all(outline.mermaid().as_bytes())?;
            return Ok(ExitCode::SUCCESS);
        }
        let app = self.app(&chart, &outline)?;
        let mut world = World::builder(&app).tracing(self.trace).start();
        let actor = world.edit(|cx| {
            let actor = cx.spawn(Statechart::new(NAME))?;
            self.vars.iter().try_for_each(|(name, value)| cx.set_var(actor, name, value.clone())).map(|()| actor)
        })?;
        self.report(&mut world, actor, "start")?;
        for step in &self.steps {
            match &step.kind {
                StepKind::Send => world.edit(|cx| cx.send(actor, Signal::new(step.text.clone()))),
                StepKind::Set(name, value) => world.edit(|cx| cx.set_var(actor, name, value.clone()))?,
                StepKind::Wait(time) => (0..ticks(*time, app.timestep())).try_for_each(|_| {
                    world.step(&Inputs::new());
                    self.check(&mut world)
                })?,
            }
            self.report(&mut world, actor, &step.text)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn app(&self, chart: &Chart, outline: &Outline) -> Result<App> {
        let mut app = App::builder();
        let step = self.step(outline);
        if let Some(long) = self.waits().find(|wait| ticks(*wait, step) > MAX_TICKS) {
            let message = format!("a wait of {long:?} in steps of {step:?} is past the limit of {MAX_TICKS} ticks");
            return Err(Error::msg(message));
        }
        for name in outline.guards().filter(|name| self.guards.iter().any(|wanted| wanted == name)) {
            app.chart_guard(name, |_| Ok(true));
        }
        check_known("guard", self.guards.iter(), || outline.guards())?;
        let writes = self
            .steps
            .iter()
            .filter_map(|step| if let StepKind::Set(name, _) = &step.kind { Some(name) } else { None });
        check_known("variable", self.vars.iter().map(|(name, _)| name).chain(writes), || outline.variables())?;
        let chart = if self.stand_ins { chart.clone().with_stand_ins() } else { chart.clone() };
        // The outline has checked all else, so what is missing now is the game's.
        let advice = "this tool has no game code; if a game registers that name, run its chart with --stand-ins";
        app.timestep(step)
            .chart(NAME, chart)
            .build()
            .map_err(|error| Error::msg(format_args!("{error}\nnote: {advice}")))
    }

    fn waits(&self) -> impl Iterator<Item = Time> {
        self.steps.iter().filter_map(|step| if let StepKind::Wait(time) = step.kind { Some(time) } else { None })
    }

    /// A chart that works on every tick gets a game's step. Any other gets the longest that meets each of its delays
    /// and each wait to the millisecond.
    fn step(&self, outline: &Outline) -> Time {
        fn common_divisor(a: u64, b: u64) -> u64 {
            if b == 0 { a } else { common_divisor(b, a % b) }
        }
        if outline.can_tick() {
            return secs(1.0 / 60.0);
        }
        let millis = outline.delays().chain(self.waits()).map(|time| ticks(time, Time::from_millis(1)));
        Time::from_millis(millis.fold(60_000, common_divisor))
    }

    /// Prints the trace so far, and stops at a fault, which the world has logged.
    fn check(&self, world: &mut World) -> Result {
        for entry in world.take_trace().iter().filter(|entry| matches!(entry.hook, "enter" | "exit")) {
            writeln!(io::stderr(), "  {} {}", entry.hook, printable(&entry.detail))?;
        }
        if world.fault_count() == 0 { Ok(()) } else { Err(Error::msg("the chart was stopped by that fault")) }
    }

    fn report(&self, world: &mut World, actor: Actor, step: &str) -> Result {
        self.check(world)?;
        let mut leaves: Vec<&str> = world.of::<Statechart>(actor)?.leaves().collect();
        leaves.sort_unstable();
        let line = if self.json {
            serde_json::to_string(&leaves)?
        } else {
            printable(&format!("{step}: {}", leaves.join(", ")))
        };
        Ok(writeln!(io::stdout(), "{line}")?)
    }
}

/// How many steps it takes to reach a time.
fn ticks(time: Time, step: Time) -> u64 {
    (time.as_secs_f64() / step.as_secs_f64() - 1e-4).ceil() as u64
}

/// Refuses a name from the command line that the chart does not use.
fn check_known<'a, I: Iterator<Item = &'a str>>(
    what: &str,
    mut names: impl Iterator<Item = &'a String>,
    used: impl Fn() -> I,
) -> Result {
    let Some(name) = names.find(|name| used().all(|used| used != *name)) else { return Ok(()) };
    let advice = nearest(name, used()).map_or_else(String::new, |near| format!("; did you mean `{near}`?"));
    Err(Error::msg(printable(&format!("the chart has no {what} `{name}`{advice}"))))
}
