//! Servers and clients as real processes.

use std::{
    io::{BufRead, BufReader, Read},
    process::{Child, Command, Stdio},
    sync::mpsc::{Receiver, channel},
    time::Duration,
};

use serde_json::Value;

use crate::commands::Shell;

/// Only a process that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// A process, which is ended if its test is.
pub struct Running {
    pub child: Child,
    lines: Receiver<String>,
    pub log: String,
}

impl Running {
    pub fn start(shell: &Shell, arguments: &str) -> Self {
        Self::spawn(shell.command(arguments))
    }

    pub fn spawn(mut command: Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let ((sender, lines), errors) = (channel(), BufReader::new(child.stderr.take().unwrap()));
        std::thread::spawn(move || errors.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { child, lines, log: String::new() }
    }

    /// Starts `serve` or `host` on a free port, and returns its address too.
    pub fn listen(shell: &Shell, arguments: &str) -> (Self, String) {
        let mut server = Self::start(shell, &format!("{arguments} --listen 127.0.0.1:0 --json"));
        let address = server.wait_for("listening on ");
        (server, address)
    }

    /// Reads its log up to this text, and returns the rest of that line.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> String {
        loop {
            let Ok(line) = self.lines.recv_timeout(PATIENCE) else { panic!("no {text:?} in:\n{}", self.log) };
            self.log += &format!("{line}\n");
            if let Some((_, rest)) = line.split_once(text) {
                return rest.to_owned();
            }
        }
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("sh").args(["-c", &format!("kill -{name} {}", self.child.id())]).status().unwrap().success()
        );
    }

    /// Waits for it to end with this code, and returns its last JSON object.
    #[track_caller]
    pub fn finish(&mut self, code: i32) -> Value {
        loop {
            match self.lines.recv_timeout(PATIENCE) {
                Ok(line) => self.log += &format!("{line}\n"),
                Err(std::sync::mpsc::RecvTimeoutError::Timeout) => panic!("it does not end:\n{}", self.log),
                Err(_) => break,
            }
        }
        let mut out = String::new();
        self.child.stdout.take().unwrap().read_to_string(&mut out).unwrap();
        assert_eq!(self.child.wait().unwrap().code(), Some(code), "{}", self.log);
        out.lines().last().map_or(Value::Null, |line| serde_json::from_str(line).unwrap())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub fn join(shell: &Shell, arguments: &str) -> Running {
    Running::start(shell, &format!("join {arguments} --headless --autopilot --json"))
}

#[track_caller]
pub fn assert_same_world(a: &Value, b: &Value) {
    assert!(a["checksum"].is_string() && (&a["tick"], &a["checksum"]) == (&b["tick"], &b["checksum"]), "{a} and {b}");
}
