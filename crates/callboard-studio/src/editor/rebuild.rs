//! Runs the command that builds the game, without making the editor wait.

use std::{
    io::{self, BufRead, BufReader},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver},
};

pub(crate) struct Build {
    /// `None` once it has ended.
    child: Option<Child>,
    output: Receiver<String>,
    pub lines: Vec<String>,
}

impl Build {
    pub fn start(mut command: Command) -> io::Result<Self> {
        let ((reader, writer), (sender, output)) = (io::pipe()?, mpsc::channel());
        let words = [command.get_program()].into_iter().chain(command.get_args()).map(|word| word.to_string_lossy());
        let lines = vec![words.collect::<Vec<_>>().join(" ")];
        let child = command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
        let build = Self { child: Some(child), output, lines };
        std::thread::Builder::new().name("build output".into()).spawn(move || {
            let mut lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
            _ = lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).trim_end().to_owned()));
        })?;
        Ok(build)
    }

    pub fn is_running(&self) -> bool {
        self.child.is_some()
    }

    /// Collects the build's output. The first call after the build has ended returns whether it succeeded.
    pub fn poll(&mut self) -> Option<bool> {
        let ended = self.child.as_mut().and_then(|child| child.try_wait().transpose());
        self.lines.extend(self.output.try_iter());
        ended.map(|status| {
            self.child = None;
            status.is_ok_and(|status| status.success())
        })
    }
}

impl Drop for Build {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            _ = child.kill().and_then(|()| child.wait());
        }
    }
}
