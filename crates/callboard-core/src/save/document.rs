//! Between the schema and bytes.

use super::format1;
use super::schema::{Header, Step, Timer, World};
use crate::base::wire::{Document, Flaw, Position, Reader, Writer};
use crate::base::{Envelope, Limits, SaveError};
use crate::store::Store;

/// The version of callboard. Checksums and digests can be compared only within one.
pub(super) const CALLBOARD: &str = env!("CARGO_PKG_VERSION");

/// A world's document of any format, read into today's schema. The game's own values are still bytes.
pub(crate) struct Opened<'a> {
    pub format: u32,
    pub header: Header,
    pub world: World<'a>,
    /// For each table, where the list of each controller's values is.
    pub columns: Vec<Vec<Position>>,
    pub document: Document<'a>,
}

impl<'a> Opened<'a> {
    /// `admit` may refuse the save by its header, before the rest is read.
    pub fn read(bytes: &'a [u8], admit: impl FnOnce(&Header) -> Result<(), SaveError>) -> Result<Self, SaveError> {
        let (format, document) = Envelope::WORLD.open(bytes)?;
        let mut reader = Reader::bounded(document.start());
        let header = if format == 1 { format1::read_header(&mut reader) } else { reader.read() };
        let header = header.map_err(SaveError::damaged)?;
        admit(&header)?;
        let body = if format == 1 { format1::read_world(&mut reader) } else { read_world(&mut reader) };
        let (world, columns) = body.map_err(SaveError::damaged)?;
        reader.cursor.expect_end().map_err(SaveError::damaged)?;
        Ok(Self { format, header, world, columns, document })
    }
}

impl Header {
    /// Whether its checksums and digests were worked out as this build would.
    pub fn is_comparable(&self) -> bool {
        self.callboard == CALLBOARD
    }
}

fn read_world<'a>(reader: &mut Reader<'a, '_>) -> Result<(World<'a>, Vec<Vec<Position>>), Flaw> {
    let world: World = reader.read()?;
    let columns = world.tables.iter().map(|table| table.controllers.iter().map(|_| reader.read()).collect());
    let columns = columns.collect::<Result<_, _>>()?;
    Ok((world, columns))
}

/// One list of a recording's steps.
pub(crate) fn read_steps<'a>(format: u32, reader: &mut Reader<'a, '_>) -> Result<Vec<Step<'a>>, Flaw> {
    if format == 1 { format1::read_steps(reader) } else { reader.read() }
}

/// The bytes of a world that was captured from this store. The app's types must be in scope.
pub(crate) fn write(header: &Header, world: &World, store: &Store, writer: &mut Writer) -> Result<Vec<u8>, SaveError> {
    // What could not be read again is refused now.
    let timers: usize = world.actors.iter().map(|details| details.timers.len()).sum();
    let room = size_of_val(&world.actors[..]) + timers * size_of::<Timer>();
    Limits::check(room, Reader::MOST_ROOM / 8 * 7, "bytes of records").map_err(SaveError::unwritable)?;
    let written = writer.add(header).and_then(|()| writer.add(world)).and_then(|()| store.write_columns(writer));
    written.map_err(SaveError::unwritable)?;
    Envelope::WORLD.seal(writer)
}
