//! What a game hands to its ready host.

use callboard_core::{App, BuildError};

/// What [`main`](crate::main) takes: an [`App`], or the result of building one, whose error it reports.
pub trait IntoApp: sealed::Sealed {}

impl IntoApp for App {}
impl IntoApp for Result<App, BuildError> {}

mod sealed {
    use super::{App, BuildError};

    pub trait Sealed {
        fn into_app(self) -> Result<App, BuildError>;
    }

    impl Sealed for App {
        fn into_app(self) -> Result<App, BuildError> {
            Ok(self)
        }
    }

    impl Sealed for Result<App, BuildError> {
        fn into_app(self) -> Self {
            self
        }
    }
}
