//! The editor's Rebuild.

use super::{Editor, Exit, ui::dock::Tab};
use crate::rebuild::{Failure, Rebuild};

impl Editor {
    pub(super) fn rebuild(&mut self) -> Result<(), String> {
        self.dock.tab = Tab::Build;
        if !self.build.as_ref().is_some_and(Rebuild::is_building) {
            let program = self.host.program().ok_or("this program does not know how to build itself")?;
            self.build = Some(Rebuild::start(&program)?);
            if let Some(play) = &mut self.state.play {
                play.paused = true;
            }
            self.state.set_notice("Building…");
        }
        Ok(())
    }

    /// Looks at a rebuild that is running, and ends the editor once the new program is ready.
    pub(super) fn poll_rebuild(&mut self) -> Result<(), String> {
        let Some(mut rebuild) = self.build.take() else { return Ok(()) };
        let outcome = rebuild.poll(|| self.suspend().map(String::into_bytes));
        self.build = Some(rebuild);
        match outcome {
            Some(Ok(())) => self.suspend().map(|state| self.exit = Some(Exit::Restart(state))),
            Some(Err(Failure::Build(_))) => Err("The build failed. Nothing here has changed.".into()),
            Some(Err(Failure::Trial(why))) => {
                Err(format!("The new build cannot open this work, so nothing here has changed.\n{why}"))
            }
            None => Ok(()),
        }
    }

    /// Brings the state for the new program up to date with what the editor's last frame has done.
    pub(super) fn update_restart(&mut self) {
        if let Some(Exit::Restart(_)) = self.exit
            && let Ok(state) = self.suspend()
        {
            self.exit = Some(Exit::Restart(state));
        }
    }
}
