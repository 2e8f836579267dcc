//! What a command prints about a world.

use std::{
    io::{self, BufWriter, Write},
    process::ExitCode,
};

use callboard_core::{Checksum, EndReason, Inspect, Result, World};

use super::interrupt::{self, Interrupt};

/// A world after its last tick.
pub(crate) struct Summary {
    tick: u64,
    checksum: Checksum,
    actors: usize,
    pub faults: u64,
}

impl Summary {
    pub(crate) fn of(world: &World) -> Self {
        Self {
            tick: world.tick(),
            checksum: world.checksum(),
            actors: world.actor_count(),
            faults: world.fault_count(),
        }
    }
}

/// Standard output. A trace is written as it comes, in JSON too, since it can be larger than memory.
pub(crate) struct Report {
    out: BufWriter<io::Stdout>,
    json: bool,
    tracing: bool,
    traced_any: bool,
}

impl Report {
    pub(crate) fn new(json: bool, tracing: bool) -> Self {
        Self { out: BufWriter::new(io::stdout()), json, tracing, traced_any: false }
    }

    pub(crate) fn trace(&mut self, world: &mut World) -> io::Result<()> {
        for line in world.take_trace() {
            if self.json {
                let lead = if self.traced_any { "," } else { "{\"trace\":[" };
                write!(self.out, "{lead}{}", serde_json::Value::from(line.to_string()))?;
            } else {
                writeln!(self.out, "{line}")?;
            }
            self.traced_any = true;
        }
        Ok(())
    }

    /// Ends a command that has ticked: shuts the world down whatever the outcome, and sums it up if that was good.
    pub(crate) fn conclude(mut self, world: &mut World, outcome: Result, interrupt: &Interrupt) -> Result<ExitCode> {
        let mut summary = Summary::of(world);
        world.shut_down(EndReason::Quit);
        outcome?;

        self.trace(world)?;
        summary.faults = world.fault_count();
        self.finish(&summary)?;
        Ok(match summary.faults {
            _ if interrupt.is_raised() => interrupt::EXIT_CODE.into(),
            0 => ExitCode::SUCCESS,
            _ => ExitCode::FAILURE,
        })
    }

    pub(crate) fn finish(mut self, &Summary { tick, checksum, actors, faults }: &Summary) -> io::Result<()> {
        if self.json {
            let lead = match (self.tracing, self.traced_any) {
                (_, true) => "],",
                (true, false) => "{\"trace\":[],",
                (false, false) => "{",
            };
            writeln!(self.out, r#"{lead}"tick":{tick},"checksum":"{checksum}","actors":{actors},"faults":{faults}}}"#)?;
        } else {
            writeln!(self.out, "tick {tick}, checksum {checksum}, actors {actors}, faults {faults}")?;
        }
        self.flush()
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
