//! The calls that we make to Agones's SDK server, which runs beside us and speaks JSON over HTTP.

use std::collections::BTreeMap;

use callboard_core::tools::printable;
use minreq::{Method, Request};
use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::cli::net::allocation::Location;

const PORT_VARIABLE: &str = "AGONES_SDK_HTTP_PORT";
/// The port of an SDK server that is run by hand.
const DEFAULT_PORT: u16 = 9358;
const TIMEOUT_SECONDS: u64 = 2;

#[derive(Clone, Copy)]
pub(super) struct Sdk {
    port: u16,
}

/// The status of our `GameServer`. Agones leaves out what is zero or empty, or makes it `null`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct GameServer {
    pub state: String,
    #[serde(flatten)]
    pub location: Location,
    pub lists: Option<BTreeMap<String, List>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct List {
    #[serde(deserialize_with = "number")]
    pub capacity: usize,
    pub values: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Counter {
    #[serde(deserialize_with = "number")]
    pub count: usize,
    #[serde(deserialize_with = "number")]
    pub capacity: usize,
}

/// A number of 64 bits is written as a string.
fn number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
}

impl Sdk {
    pub fn from_environment() -> Result<Self, String> {
        let Some(text) = std::env::var_os(PORT_VARIABLE) else { return Ok(Self { port: DEFAULT_PORT }) };
        let text = text.to_string_lossy();
        text.parse()
            .map(|port| Self { port })
            .map_err(|_| format!("{PORT_VARIABLE} is `{}`, not a port", printable(&text)))
    }

    pub fn game_server(self) -> Result<GameServer, String> {
        #[derive(Deserialize)]
        struct Answer {
            status: GameServer,
        }
        self.call::<Answer>(Method::Get, "/gameserver", None).map(|answer| answer.status)
    }

    /// Says `ready`, `allocate`, `health` or `shutdown`.
    pub fn say(self, word: &str) -> Result<(), String> {
        self.call::<Value>(Method::Post, &format!("/{word}"), Some(json!({}))).map(drop)
    }

    pub fn counter(self, name: &str) -> Result<Counter, String> {
        self.call(Method::Get, &format!("/v1beta1/counters/{name}"), None)
    }

    /// Changes the count by a difference, so that an allocation in the meantime is not undone.
    pub fn change_counter(self, name: &str, from: &Counter, to: &Counter) -> Result<(), String> {
        let mut change = serde_json::Map::new();
        if to.count != from.count {
            change.insert("countDiff".into(), (to.count as i64 - from.count as i64).to_string().into());
        }
        if to.capacity != from.capacity {
            change.insert("capacity".into(), to.capacity.to_string().into());
        }
        if change.is_empty() {
            return Ok(());
        }
        self.call::<Value>(Method::Patch, &format!("/v1beta1/counters/{name}"), Some(change.into())).map(drop)
    }

    /// Puts a value into a list, or takes it out. The list that we have read may be a second old, so finding that done
    /// already is no error.
    pub fn set_listed(self, name: &str, value: &str, is_listed: bool) -> Result<(), String> {
        let (verb, done) = if is_listed { ("addValue", "already exists") } else { ("removeValue", "not found") };
        match self.call::<Value>(
            Method::Post,
            &format!("/v1beta1/lists/{name}:{verb}"),
            Some(json!({ "value": value })),
        ) {
            Err(error) if !error.contains(done) => Err(error),
            _ => Ok(()),
        }
    }

    fn call<T: DeserializeOwned>(self, method: Method, path: &str, body: Option<Value>) -> Result<T, String> {
        let failure = |why: &dyn std::fmt::Display| printable(&format!("{method} {path}: {why}"));
        let mut request = Request::new(method.clone(), format!("http://localhost:{}{path}", self.port));
        if let Some(body) = body {
            request = request.with_header("Content-Type", "application/json").with_body(body.to_string());
        }
        let answer = request
            .with_timeout(TIMEOUT_SECONDS)
            .with_follow_redirects(false)
            .send()
            .map_err(|error| failure(&error))?;
        if answer.status_code != 200 {
            let error: Value = serde_json::from_slice(answer.as_bytes()).unwrap_or_default();
            return Err(failure(&format_args!(
                "{} {}",
                answer.status_code,
                error["message"].as_str().unwrap_or_default()
            )));
        }
        serde_json::from_slice(answer.as_bytes()).map_err(|error| failure(&error))
    }
}
