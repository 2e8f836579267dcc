//! A table as a spreadsheet saves it: a header that names the fields, and a row for each id.

use callboard_core::{
    ContentError, Source, Value,
    tools::{Field, Schema, unknown},
};
use serde::de::DeserializeOwned;

use super::{
    MAX_ROWS, Rows, cells,
    numbers::{DecimalMark, evidence},
};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// The header is looked for in this many rows, which leaves room for a title and notes.
const HEADER_SEARCH: usize = 32;

type Fields = [(&'static str, Schema)];

struct Record {
    line: usize,
    cells: Vec<String>,
}

/// A column that has a field, or that of the ids, which need not.
struct Column<'a> {
    at: usize,
    title: &'a str,
    field: Option<&'a (&'static str, Schema)>,
    mark: DecimalMark,
}

pub(super) fn read<T: DeserializeOwned>(file: &Source, rows: &mut Rows<T>) -> Result<(), ContentError> {
    let error_at = |line: usize, message: String| ContentError::new(message).in_file(file.path()).at_line(line);
    let Schema::Struct(fields) = Schema::of::<T>() else {
        return Err(error_at(1, "the rows of a CSV table must be a struct with named fields".into()));
    };
    let text = file.text().replace("\r\n", "\n").replace('\r', "\n");
    let Some((delimiter, above)) = find_header(&text, &fields) else {
        let names: Vec<_> = fields.iter().map(|(name, _)| format!("`{name}`")).collect();
        return Err(error_at(1, format!("the table needs a header that names its columns: {}", names.join(", "))));
    };
    let text = without_padding(&text, delimiter.into()).map_err(|(line, message)| error_at(line, message.into()))?;
    // One more than the limit, beside the header, so that the limit is what is reported.
    let all: Vec<_> = records(&text, delimiter).skip(above).take(MAX_ROWS + 2).collect();
    let Some((header, body)) = all.split_first() else { return Ok(()) };
    let columns = columns(header, body, &fields, delimiter).map_err(|message| error_at(header.line, message))?;

    let first = header.cells.iter().position(|title| !title.is_empty()).unwrap_or(0);
    for record in body {
        let is_untitled = |at: usize| at > first && header.cells.get(at).is_none_or(String::is_empty);
        if let Some((_, stray)) =
            record.cells.iter().enumerate().find(|&(at, cell)| !cell.is_empty() && is_untitled(at))
        {
            let advice = format!("put a cell that has a {:?} in quotes", char::from(delimiter));
            return Err(error_at(record.line, format!("{stray:?} is in a column with no name; name it, or {advice}")));
        }
        let row = row(record, &columns).map_err(|(title, message)| error_at(record.line, message).in_field(title))?;
        let added = rows.push(record.cell(columns[0].at).into(), row);
        added.map_err(|message| error_at(record.line, message).in_field(columns[0].title))?;
    }
    Ok(())
}

impl Record {
    fn cell(&self, at: usize) -> &str {
        self.cells.get(at).map_or("", String::as_str)
    }
}

/// People who type a file put spaces after its delimiters, and the reader would then not see a quote that follows.
///
/// The reader also lets a stray quote swallow the rows up to the next one. That is an error here, with its line.
fn without_padding(text: &str, delimiter: char) -> Result<String, (usize, &'static str)> {
    /// Where in a cell a character is.
    #[derive(Clone, Copy, PartialEq)]
    enum Place {
        Start,
        Plain,
        Quoted,
        AfterQuote,
    }
    let (mut kept, mut place, mut line, mut cell_line) = (String::new(), Place::Start, 1, 1);
    for character in text.chars() {
        if place == Place::Start {
            cell_line = line;
        }
        place = match (place, character) {
            (Place::Quoted, '"') => Place::AfterQuote,
            // A doubled quote closes the cell and opens it again.
            (Place::Quoted, _) | (Place::Start | Place::AfterQuote, '"') => Place::Quoted,
            _ if character == delimiter || character == '\n' => Place::Start,
            (Place::Start | Place::AfterQuote, ' ' | '\t') => continue,
            (Place::AfterQuote, _) => {
                let message = "a quote that opens in this row does not end with its cell; \
                    put the whole cell in quotes, and double each quote within it";
                return Err((cell_line, message));
            }
            _ => Place::Plain,
        };
        line += usize::from(character == '\n');
        kept.push(character);
    }
    if place == Place::Quoted { Err((cell_line, "a quote that opens in this row is never closed")) } else { Ok(kept) }
}

/// The rows that are neither empty nor comments, with their cells trimmed.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Record> {
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    // Text in memory, with rows of any length, cannot fail to be read.
    let records = reader.into_records().map_while(Result::ok).map(|record| {
        let (line, byte) = record.position().map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
        // A position is from before the blank lines that the reader has passed over.
        let line = line + text.as_bytes()[byte..].iter().take_while(|&&byte| byte == b'\n').count();
        Record { line, cells: record.iter().map(|cell| cell.trim().into()).collect() }
    });
    records.filter(|record| record.cells.iter().any(|cell| !cell.is_empty()) && !is_comment(record))
}

/// `# Weapons` is a comment, but `#1` is an id and a lone `#` is a column's title.
fn is_comment(record: &Record) -> bool {
    let is_alone = record.cells[1..].iter().all(String::is_empty);
    record.cell(0).starts_with("# ") || record.cell(0).starts_with('#') && is_alone
}

fn field_for<'a>(title: &str, fields: &'a Fields) -> Option<&'a (&'static str, Schema)> {
    let letters = |name: &str| name.to_lowercase().replace(|c: char| c.is_whitespace() || c == '_' || c == '-', "");
    let exact = fields.iter().find(|(name, _)| *name == title);
    exact.or_else(|| fields.iter().find(|(name, _)| letters(name) == letters(title)))
}

/// The delimiter and the number of rows above the header: those with which a row names the most fields.
fn find_header(text: &str, fields: &Fields) -> Option<(u8, usize)> {
    let (mut best, mut most) = (None, (0, 0));
    for delimiter in DELIMITERS {
        for (above, record) in records(text, delimiter).take(HEADER_SEARCH).enumerate() {
            let named = record.cells.iter().filter(|title| field_for(title, fields).is_some()).count();
            // A title above the table may be a field's name too, but it stands alone.
            let rank = (named, record.cells.iter().filter(|title| !title.is_empty()).count().min(2));
            if named > 0 && rank > most {
                (best, most) = (Some((delimiter, above)), rank);
            }
        }
    }
    best
}

/// At least one column. That of the ids comes first: the one called `id`, or else the first in the file.
fn columns<'a>(
    header: &'a Record,
    body: &[Record],
    fields: &'a Fields,
    delimiter: u8,
) -> Result<Vec<Column<'a>>, String> {
    let mut titles: Vec<_> = header.cells.iter().enumerate().collect();
    titles.retain(|(_, title)| !title.is_empty() && !title.starts_with('#'));
    titles.sort_by_key(|(_, title)| !title.eq_ignore_ascii_case("id"));
    let named: Vec<_> = titles.iter().filter_map(|(_, title)| field_for(title, fields)).collect();
    let mut columns: Vec<Column> = Vec::new();
    for (at, title) in titles {
        let field = field_for(title, fields);
        if field.is_none() && !columns.is_empty() {
            // While every field has its column, this cannot be a misspelling of one.
            if fields.iter().all(|field| named.contains(&field)) {
                continue;
            }
            let error = unknown("column", title, fields.iter().map(|(name, _)| *name));
            return Err(format!("{error} (a column of notes has a `#` before its name)"));
        }
        if field.is_some() && columns.iter().any(|other| other.field == field) {
            return Err(format!("the column `{title}` is there twice"));
        }
        let is_numeric = field.is_some_and(|(_, schema)| cells::is_number(schema));
        let mark = evidence(body.iter().filter(|_| is_numeric).map(|record| record.cell(at)));
        columns.push(Column { at, title, field, mark });
    }
    // A column that does not show its decimal mark has that of the others. With commas between cells, it is a point.
    let of_file = columns.iter().fold(DecimalMark::Unknown, |mark, column| mark.and(column.mark));
    let of_file = if of_file == DecimalMark::Unknown && delimiter == b',' { DecimalMark::LikelyPoint } else { of_file };
    for column in columns.iter_mut().filter(|column| column.mark == DecimalMark::Unknown) {
        column.mark = of_file;
    }
    if columns.is_empty() { Err("the header names no column".into()) } else { Ok(columns) }
}

/// The error is a column's title and a message.
fn row<'a, T: DeserializeOwned>(record: &Record, columns: &[Column<'a>]) -> Result<T, (&'a str, String)> {
    let (mut values, mut empty) = (Vec::new(), Vec::new());
    for column in columns {
        let Some((name, schema)) = column.field else { continue };
        match record.cell(column.at) {
            "" => empty.push((column.title, *name, schema)),
            cell => values
                .push(((*name).into(), cells::value(cell, schema, column.mark).map_err(|why| (column.title, why))?)),
        }
    }
    // An empty cell is left out, so that its field takes its default. Only trying shows which fields have none.
    loop {
        let error = match Value::Struct(values.clone()).to() {
            Ok(row) => return Ok(row),
            Err(error) => error,
        };
        if let Some(Field::Named(name)) = error.path().first() {
            let column = columns.iter().find(|column| column.field.is_some_and(|(field, _)| field == name));
            return Err((column.map_or("", |column| column.title), error.message().into()));
        }
        let missing = error.message().strip_prefix("missing field `").and_then(|rest| rest.strip_suffix('`'));
        match (missing, empty.iter().position(|&(_, name, _)| Some(name) == missing).map(|at| empty.remove(at))) {
            (_, Some((_, name, schema @ (Schema::Text | Schema::List(_) | Schema::Map(_))))) => {
                values.push((name.into(), schema.blank()));
            }
            (_, Some((title, ..))) => return Err((title, "the cell is empty, and its field has no default".into())),
            (Some(name), None) => return Err(("", format!("the table has no column `{name}`, which has no default"))),
            (None, None) => return Err(("", error.message().into())),
        }
    }
}
