//! Data tables: a designer's RON or CSV file, read into a type of the game's.

#[cfg(feature = "csv")]
mod cells;
#[cfg(feature = "csv")]
mod csv_file;
#[cfg(feature = "csv")]
mod numbers;
mod ron_file;

use std::{any::type_name, borrow::Cow, collections::BTreeMap, fmt, path::Path, sync::Arc};

use callboard_core::{
    AppBuilder, ContentError, Inspect, Refusal, Source,
    tools::{printable, unknown},
};
use serde::{Serialize, de::DeserializeOwned};

use crate::package::with_package;

/// The largest file, in bytes, and the most rows.
const MAX_BYTES: usize = 16 << 20;
const MAX_ROWS: usize = 100_000;

/// The rows of a data table, each with an id. It is content: shared, never changed, and part of the app's fingerprint.
///
/// A hook gets it from [`ReadTables::table`]. Keep a row's id in state, and not the row, so that a patch reaches saves.
pub struct Table<T> {
    rows: Arc<[(String, T)]>,
    by_id: Arc<BTreeMap<String, usize>>,
}

/// A table has no row of an id.
#[derive(Clone)]
pub struct UnknownRow {
    id: String,
    known: Arc<BTreeMap<String, usize>>,
}

impl<T> Table<T> {
    /// The row of this id. The error suggests the nearest.
    pub fn get(&self, id: &str) -> Result<&T, UnknownRow> {
        let missing = || UnknownRow { id: id.into(), known: self.by_id.clone() };
        self.by_id.get(id).map(|&at| &self.rows[at].1).ok_or_else(missing)
    }

    /// Each row with its id, in the order of the file.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &T)> {
        self.rows.iter().map(|(id, row)| (&**id, row))
    }

    /// How many rows it has.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }
}

impl<T: DeserializeOwned> Table<T> {
    /// Reads a file, as CSV if its path ends in `.csv`, `.tsv` or `.txt` and as RON if in `.ron`. An error has the file,
    /// the line and the field.
    pub fn read(file: &Source) -> Result<Self, ContentError> {
        let refuse = |why: String| Err(ContentError::new(why).in_file(file.path()));
        if file.text().len() > MAX_BYTES {
            return refuse(format!("the table is over the limit of {} MiB", MAX_BYTES >> 20));
        }
        let mut rows = Rows { rows: Vec::new(), by_id: BTreeMap::new() };
        match file.path().extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase().as_str() {
            "ron" => ron_file::read(file, &mut rows)?,
            #[cfg(feature = "csv")]
            "csv" | "tsv" | "txt" => csv_file::read(file, &mut rows)?,
            #[cfg(not(feature = "csv"))]
            "csv" | "tsv" | "txt" => return refuse("a CSV table needs callboard's `csv` feature".into()),
            _ => return refuse("a table is a `.ron` or a `.csv` file".into()),
        }
        Ok(Self { rows: rows.rows.into(), by_id: rows.by_id.into() })
    }
}

/// A table that is being read.
struct Rows<T> {
    rows: Vec<(String, T)>,
    by_id: BTreeMap<String, usize>,
}

impl<T> Rows<T> {
    fn push(&mut self, id: String, row: T) -> Result<(), String> {
        if self.rows.len() == MAX_ROWS {
            return Err(format!("the table has more than the limit of {MAX_ROWS} rows"));
        }
        if id.is_empty() {
            return Err("this row has no id".into());
        }
        if self.by_id.insert(id.clone(), self.rows.len()).is_some() {
            return Err(format!("an earlier row has the id `{}` too; give each its own", printable(&id)));
        }
        self.rows.push((id, row));
        Ok(())
    }
}

/// Adding data tables to an app. An app has one table for each type of row.
pub trait AddTables: Sealed {
    /// Adds a file of the game's [package](crate::Package), by its path under `content`, as the table of `T`s.
    fn table<T: TableRow>(&mut self, path: &'static str) -> &mut Self;

    /// Adds any file as the table of `T`s.
    fn table_file<T: TableRow>(&mut self, file: Source) -> &mut Self;
}

/// What the rows of a table can be: any struct that derives `Serialize` and `Deserialize`.
pub trait TableRow: Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> TableRow for T {}

mod sealed {
    pub trait Sealed {}
    impl Sealed for callboard_core::AppBuilder {}
}
use sealed::Sealed;

/// The service that holds the table of `T`s, and the path that it came from.
struct Registered<T>(Option<(Table<T>, Arc<Path>)>);

impl AddTables for AppBuilder {
    fn table<T: TableRow>(&mut self, path: &'static str) -> &mut Self {
        with_package(self, path, |app, path, bytes| add::<T>(app, path.as_ref(), bytes.into()));
        self
    }

    fn table_file<T: TableRow>(&mut self, file: Source) -> &mut Self {
        add::<T>(self, file.path(), file.text().as_bytes().to_vec().into());
        self
    }
}

fn add<T: TableRow>(app: &mut AppBuilder, path: &Path, bytes: Cow<'static, [u8]>) {
    let path: Arc<Path> = path.into();
    app.content_file(&*path.clone(), bytes, move |app, bytes| {
        if let Registered(Some((_, other))) = app.service_mut::<Registered<T>>().clone()
            && other != path
        {
            let (row, other) = (type_name::<T>(), other.display());
            return Err(ContentError::new(format!("{other} is the table of `{row}` already; give each its own type")));
        }
        let table = Table::<T>::read(&Source::from_bytes(&*path, bytes)?)?;
        // The rows count and not the text, so that two machines agree whatever saved the file, and wherever it is.
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let row = type_name::<T>().split('<').next().and_then(|path| path.rsplit("::").next()).unwrap_or_default();
        app.content(format!("the table `{name}` of `{row}`"), &*table.rows);
        *app.service_mut() = Registered(Some((table, path.clone())));
        Ok(())
    });
}

/// Reading data tables, from any hook or a world.
pub trait ReadTables: Inspect {
    /// The table whose rows are `T`s.
    fn table<T: TableRow>(&self) -> Result<&Table<T>, Refusal> {
        registered(self.service().ok().map(|service| &**service))
    }
}

impl<T: Inspect + ?Sized> ReadTables for T {}

impl<T: TableRow> Table<T> {
    /// The table of `T`s, for a controller's [check](crate::Describe::check) of an id that a prefab gives it.
    pub fn of<'a>(content: &callboard_core::ContentCheck<'a>) -> Result<&'a Self, Refusal> {
        registered(content.service())
    }
}

fn registered<T>(service: Option<&Registered<T>>) -> Result<&Table<T>, Refusal> {
    let missing = || Refusal::Invalid(format!("there is no table of `{}`; add `.table::<..>(..)`", type_name::<T>()));
    service.and_then(|service| service.0.as_ref()).map(|(table, _)| table).ok_or_else(missing)
}

impl<T> Clone for Table<T> {
    fn clone(&self) -> Self {
        Self { rows: self.rows.clone(), by_id: self.by_id.clone() }
    }
}

impl<T: fmt::Debug> fmt::Debug for Table<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl<T> Clone for Registered<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Default for Registered<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl fmt::Display for UnknownRow {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&unknown("row", &self.id, self.known.keys().map(String::as_str)))
    }
}

/// The message, since this is what `main` and `unwrap` print.
impl fmt::Debug for UnknownRow {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for UnknownRow {}
