//! The log, and the report of a panic.

use std::io::{self, Write};

use tracing::{Level, Metadata};
use tracing_subscriber::fmt::MakeWriter;

use crate::bridge::Request;

/// A game's own logging stands, if it has set that up already.
pub(crate) fn install() {
    _ = tracing_subscriber::fmt().with_writer(Console { is_error: false }).without_time().with_target(false).try_init();
    std::panic::set_hook(Box::new(|panic| Request::Fail { text: &panic.to_string() }.tell(&[])));
}

#[derive(Clone, Copy)]
struct Console {
    is_error: bool,
}

impl MakeWriter<'_> for Console {
    type Writer = Self;

    fn make_writer(&self) -> Self {
        *self
    }

    fn make_writer_for(&self, metadata: &Metadata) -> Self {
        Self { is_error: *metadata.level() == Level::ERROR }
    }
}

impl Write for Console {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        Request::Log { is_error: self.is_error, text: String::from_utf8_lossy(line).trim() }.tell(&[]);
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
