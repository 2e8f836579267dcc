//! Answers as Agones's SDK server does, on loopback, and can be made to fail.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mood {
    #[default]
    Working,
    /// It hangs up on every call, as if it were not running.
    Down,
    Failing,
    /// It does as it is asked, and the answer is lost.
    Mute,
}

#[derive(Debug, Default)]
pub struct GameServer {
    pub mood: Mood,
    pub state: String,
    pub rooms: i64,
    pub capacity: i64,
    pub players: Vec<String>,
    pub health: u32,
    pub refused: u32,
}

/// Its thread ends with it.
pub struct StandIn {
    pub port: u16,
    server: Arc<Mutex<GameServer>>,
}

/// The address that Agones gives out, which is not the one that the server listens on.
pub const PUBLIC_PORT: u16 = 7001;

impl StandIn {
    pub fn start(mood: Mood) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Arc::new(Mutex::new(GameServer { mood, state: "Scheduled".into(), capacity: 10, ..Default::default() }));
        let (port, weak) = (listener.local_addr().unwrap().port(), Arc::downgrade(&server));
        std::thread::spawn(move || {
            for (stream, server) in listener.incoming().flatten().map_while(|stream| Some((stream, weak.upgrade()?))) {
                answer(&stream, &server);
            }
        });
        Self { port, server }
    }

    pub fn get(&self) -> MutexGuard<'_, GameServer> {
        self.server.lock().unwrap()
    }

    /// Does what an allocation of one room does, and returns its JSON.
    pub fn allocate(&self, port: u16) -> String {
        let mut server = self.get();
        (server.state, server.rooms) = ("Allocated".into(), server.rooms + 1);
        let status = json!({
            "state": "Allocated", "gameServerName": "runner-abc", "address": "127.0.0.1", "source": "local",
            "ports": [{ "name": "web", "port": 1 }, { "name": "game", "port": port }],
        });
        json!({ "kind": "GameServerAllocation", "apiVersion": "allocation.agones.dev/v1", "status": status })
            .to_string()
    }

    #[track_caller]
    pub fn until(&self, is_done: impl Fn(&GameServer) -> bool) {
        for _ in 0..6000 {
            if is_done(&self.get()) {
                return;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        panic!("it did not happen in a minute: {:?}", self.get());
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.server = Arc::default();
        _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

fn answer(mut stream: &TcpStream, server: &Mutex<GameServer>) -> Option<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let body = serde_json::from_reader(reader.take(length.unwrap_or(0))).ok();
    let call = head.first()?.rsplit_once(' ')?.0;

    let mut server = server.lock().unwrap();
    server.refused += u32::from(server.mood != Mood::Working);
    let result = match server.mood {
        Mood::Down => return None,
        Mood::Failing => Err("the API server is away".into()),
        Mood::Working | Mood::Mute => server.obey(call, body),
    };
    let (code, body) = match result {
        Ok(_) if server.mood == Mood::Mute && !call.starts_with("GET") => return None,
        Ok(body) => (200, body.to_string()),
        Err(message) => (500, json!({ "code": 2, "message": message, "details": [] }).to_string()),
    };
    write!(stream, "HTTP/1.1 {code} Status\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}", body.len()).ok()
}

impl GameServer {
    fn obey(&mut self, call: &str, body: Option<Value>) -> Result<Value, String> {
        assert_eq!(body.is_some(), !call.starts_with("GET"), "{call}");
        let body = body.unwrap_or_default();
        let number = |key: &str| body.get(key).map(|number| number.as_str().unwrap().parse::<i64>().unwrap());
        let value = body["value"].as_str().unwrap_or_default().to_owned();
        match call {
            "GET /gameserver" => {
                return Ok(json!({ "object_meta": { "name": "runner-abc" }, "status": {
                    "state": self.state, "address": "127.0.0.1", "addresses": [], "players": null,
                    "ports": [{ "name": "game", "port": PUBLIC_PORT }],
                    "lists": { "players": { "capacity": "100", "values": self.players } },
                } }));
            }
            "POST /ready" => self.state = "Ready".into(),
            "POST /allocate" => self.state = "Allocated".into(),
            "POST /shutdown" => self.state = "Shutdown".into(),
            "POST /health" => self.health += 1,
            "GET /v1beta1/counters/rooms" | "PATCH /v1beta1/counters/rooms" => {
                let (rooms, capacity) =
                    (self.rooms + number("countDiff").unwrap_or(0), number("capacity").unwrap_or(self.capacity));
                if !(0..=capacity).contains(&rooms) {
                    return Err("out of range. Count must be within range [0,Capacity]".into());
                }
                (self.rooms, self.capacity) = (rooms, capacity);
                return Ok(json!({ "name": "rooms", "count": rooms.to_string(), "capacity": capacity.to_string() }));
            }
            "POST /v1beta1/lists/players:addValue" if self.players.contains(&value) => {
                return Err("already exists.".into());
            }
            "POST /v1beta1/lists/players:addValue" => self.players.push(value),
            "POST /v1beta1/lists/players:removeValue" if !self.players.contains(&value) => {
                return Err("not found.".into());
            }
            "POST /v1beta1/lists/players:removeValue" => self.players.retain(|player| *player != value),
            _ => panic!("Agones has no {call}"),
        }
        Ok(json!({}))
    }
}
