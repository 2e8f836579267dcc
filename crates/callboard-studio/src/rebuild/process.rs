//! Runs a command, without making the window wait.

use std::{
    io::{self, BufRead, BufReader},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver},
    time::{Duration, Instant},
};

/// How long the last output of a failed process is waited for. A daemon that it has started may hold the pipe open.
const LAST_WORDS_TIME: Duration = Duration::from_millis(200);

pub(super) struct Process {
    child: Child,
    /// The lines of its standard output and standard error, in their order.
    output: Receiver<String>,
}

impl Process {
    pub fn start(command: Command) -> Result<Self, String> {
        let name = command.get_program().display().to_string();
        Self::spawn(command).map_err(|error| format!("cannot run {name}: {error}"))
    }

    fn spawn(mut command: Command) -> io::Result<Self> {
        let ((reader, writer), (sender, output)) = (io::pipe()?, mpsc::channel());
        let child = command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
        let process = Self { child, output };
        std::thread::Builder::new().name("build output".into()).spawn(move || {
            for line in BufReader::new(reader).split(b'\n').map_while(Result::ok) {
                if sender.send(String::from_utf8_lossy(&line).trim_end().to_owned()).is_err() {
                    break;
                }
            }
        })?;
        Ok(process)
    }

    /// Adds its new output to `lines`. Once it has ended, this says whether it succeeded.
    pub fn poll(&mut self, lines: &mut Vec<String>) -> Option<bool> {
        let ended = self.child.try_wait().transpose();
        lines.extend(self.output.try_iter());
        let failure = match ended? {
            Ok(status) if status.success() => return Some(true),
            Ok(status) => format!("It ended with {status}."),
            Err(error) => format!("It cannot be waited for: {error}."),
        };
        let deadline = Instant::now() + LAST_WORDS_TIME;
        let next = || self.output.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok();
        lines.extend(std::iter::from_fn(next));
        if !lines.iter().any(|line| line.starts_with("error")) {
            lines.push(failure);
        }
        Some(false)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
