//! Decodes a tile layer's data, in every encoding and compression that Tiled has written.

use std::io::{self, Read};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::IVec2;

use crate::node::{Node, Scalar};
use crate::report::{Budget, Result, excerpt};

/// A cell that is not empty: its column and row, and its global tile id with the flip bits.
pub(super) type Cell = (IVec2, u32);

/// The cells of a finite or an infinite layer, in the order of the file.
pub(super) fn read(layer: &Node, map_size: [u32; 2], budget: &mut Budget) -> Result<Vec<Cell>> {
    // XML keeps the encoding and the cells in a <data> element; JSON keeps them on the layer.
    let element = if layer.tag().is_some() { layer.child("data")? } else { None };
    let data = element.as_ref().unwrap_or(layer);
    let mut cells = Vec::new();
    let chunks = data.list("chunks", &["chunk"])?;
    for chunk in &chunks {
        let corner = IVec2::new(chunk.need("x")?, chunk.need("y")?);
        Block::new(chunk, corner, [chunk.need("width")?, chunk.need("height")?], &mut cells, budget)?.decode(data)?;
    }
    // An empty layer of an infinite map has neither chunks nor cells.
    let has_cells =
        data.member("data").is_some() || data.elements().next().is_some() || !data.content().trim().is_empty();
    if chunks.is_empty() && has_cells {
        let size = [layer.or("width", map_size[0])?, layer.or("height", map_size[1])?];
        Block::new(data, IVec2::ZERO, size, &mut cells, budget)?.decode(data)?;
    }
    Ok(cells)
}

/// A rectangle of cells that is being filled. Only those that are not empty take memory.
struct Block<'a> {
    node: &'a Node<'a>,
    corner: IVec2,
    size: [u64; 2],
    filled: u64,
    cells: &'a mut Vec<Cell>,
    budget: &'a mut Budget,
}

impl<'a> Block<'a> {
    fn new(
        node: &'a Node<'a>,
        corner: IVec2,
        size: [u32; 2],
        cells: &'a mut Vec<Cell>,
        budget: &'a mut Budget,
    ) -> Result<Self> {
        let [width, height] = size.map(u64::from);
        let what = format!("a layer of {width} by {height} cells");
        budget.spend((width * height).saturating_mul(4), &node.at(), "width", &what)?;
        Ok(Self { node, corner, size: [width, height], filled: 0, cells, budget })
    }

    fn decode(mut self, format: &Node) -> Result<()> {
        let (node, member) = (self.node, self.node.member("data"));
        match (format.word("encoding")?.as_deref(), member) {
            (_, Some(list)) if list.text().starts_with('[') => self.csv(list.text().trim_matches(['[', ']']))?,
            (Some("base64"), Some(text)) => self.base64(text.scalar()?, format)?,
            (Some("base64"), None) => self.base64(node.content(), format)?,
            (Some("csv"), None) => self.csv(&node.content())?,
            (None, None) => node.elements().try_for_each(|tile| self.push(tile.or("gid", 0)?))?,
            (None | Some("csv"), Some(_)) => return Err(node.error("data", "expected a list of tile ids")),
            (Some(other), _) => {
                return Err(format.error("encoding", format!("expected csv or base64, found {}", excerpt(other))));
            }
        }
        let [width, height] = self.size;
        if self.filled < width * height {
            let message = format!("the data has {} cells, too few for {width} by {height}", self.filled);
            return Err(node.error("data", message));
        }
        Ok(())
    }

    /// Accounts for `count` more cells.
    fn advance(&mut self, count: u64) -> Result<()> {
        let [width, height] = self.size;
        self.filled += count;
        if self.filled > width * height {
            return Err(self
                .node
                .error("data", format!("the data has more cells than the declared {width} by {height}")));
        }
        Ok(())
    }

    fn push(&mut self, gid: u32) -> Result<()> {
        let index = self.filled;
        self.advance(1)?;
        if gid != 0 {
            self.budget.count_tiles(1, || self.node.at())?;
            let within = IVec2::new((index % self.size[0]) as i32, (index / self.size[0]) as i32);
            self.cells.push((self.corner.saturating_add(within), gid));
        }
        Ok(())
    }

    fn csv(&mut self, text: &str) -> Result<()> {
        for word in text.split([',', ' ', '\n', '\r', '\t']).filter(|word| !word.is_empty()) {
            // Exporters that hold ids in signed integers write flipped tiles as negative numbers.
            let gid = <i64 as Scalar>::parse(word).filter(|gid| (i32::MIN.into()..=u32::MAX.into()).contains(gid));
            let gid =
                gid.ok_or_else(|| self.node.error("data", format!("expected a tile id, found {}", excerpt(word))))?;
            self.push(gid as u32)?;
        }
        Ok(())
    }

    fn base64(&mut self, mut text: String, format: &Node) -> Result<()> {
        let node = self.node;
        text.retain(|c| !c.is_ascii_whitespace());
        let packed = STANDARD.decode(text).map_err(|error| node.error("data", format!("bad Base64: {error}")))?;
        match format.word("compression")?.as_deref() {
            None => self.binary(&packed[..]),
            Some("zlib") => self.binary(flate2::bufread::ZlibDecoder::new(&packed[..])),
            Some("gzip") => self.binary(flate2::bufread::GzDecoder::new(&packed[..])),
            Some("zstd") => {
                // The decoder fills its window before it yields a byte, so the window may not dwarf the layer.
                let window = (self.size[0] * self.size[1] * 8).clamp(8 << 20, 128 << 20);
                let decoder = ruzstd::decoding::StreamingDecoder::new_with_max_window_size(&packed[..], window);
                self.binary(decoder.map_err(|error| node.error("data", format!("cannot unpack the data: {error}")))?)
            }
            Some(other) => {
                Err(format.error("compression", format!("expected zlib, gzip or zstd, found {}", excerpt(other))))
            }
        }
    }

    /// Reads a piece at a time, so that data that unpacks to more than was declared is never held.
    fn binary(&mut self, mut reader: impl Read) -> Result<()> {
        const PIECE: usize = 4096;
        let mut piece = Vec::with_capacity(PIECE);
        loop {
            piece.clear();
            let unreadable = |error: io::Error| self.node.error("data", format!("cannot unpack the data: {error}"));
            reader.by_ref().take(PIECE as u64).read_to_end(&mut piece).map_err(unreadable)?;
            match piece.as_chunks() {
                ([], []) => return Ok(()),
                _ if piece == [0; PIECE] => self.advance(PIECE as u64 / 4)?,
                (gids, []) => gids.iter().try_for_each(|gid| self.push(u32::from_le_bytes(*gid)))?,
                _ => return Err(self.node.error("data", "the data ends in the middle of a cell")),
            }
        }
    }
}
