//! Has Cargo build a program again as what it was built as, and learns from Cargo what it was built from.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    process::Command,
};

/// What is known of the package that a program was built from. Cargo's defaults stand for the rest.
#[derive(Clone, Debug, Default)]
pub struct CargoPackage {
    /// The folder of its `Cargo.toml`.
    pub folder: Option<PathBuf>,
    /// All of its features that were on, with commas between them.
    pub features: Option<String>,
    /// The platform that it was built for, such as `x86_64-pc-windows-msvc`.
    pub target: Option<String>,
}

impl CargoPackage {
    pub(super) fn build_command(&self, program: &Path) -> Result<Command, String> {
        if !dependency_list(program).is_file() {
            let program = program.display();
            return Err(format!("{program} is not where Cargo built it; start it with `cargo run`, or give `--build`"));
        }
        // `cargo run` sets this.
        let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        command.args(self.arguments(program));
        Ok(command)
    }

    /// Cargo puts a program at `TARGET_DIR/[PLATFORM/]PROFILE/[examples/]NAME`.
    fn arguments(&self, program: &Path) -> Vec<OsString> {
        let mut folders = program.ancestors().skip(1).peekable();
        let kind = if folders.next_if(|it| it.ends_with("examples")).is_some() { "--example" } else { "--bin" };
        let profile = folders.next().and_then(Path::file_name).filter(|&it| it != "debug").unwrap_or("dev".as_ref());
        let name = program.file_stem().unwrap_or_default();
        let mut arguments = vec!["build".into(), kind.into(), name.into(), "--profile".into(), profile.into()];
        if let Some(target) = self.target.as_ref().filter(|target| folders.next_if(|it| it.ends_with(target)).is_some())
        {
            arguments.extend(["--target".into(), target.into()]);
        }
        if let Some(features) = &self.features {
            arguments.extend(["--no-default-features".into(), format!("--features={features}").into()]);
        }
        if let Some(folder) = &self.folder {
            arguments.extend(["--manifest-path".into(), folder.join("Cargo.toml").into()]);
        }
        if let Some(folder) = folders.next() {
            arguments.extend(["--target-dir".into(), folder.into()]);
        }
        arguments
    }
}

/// Takes away what `cargo run` has told this program about its own package. Some build scripts, such as that of `ring`,
/// watch those variables, and would be run again, with all that depends on them, at each change from a terminal's build.
pub(super) fn prepare_environment(command: &mut Command) {
    for (name, _) in env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_", "OUT_DIR"].iter().any(|start| name.to_string_lossy().starts_with(start)) {
            command.env_remove(name);
        }
    }
    command.env("CARGO_TERM_COLOR", "never");
}

/// Beside each program Cargo writes a rule for `make`, which names its sources but for those of a registry.
fn dependency_list(program: &Path) -> PathBuf {
    program.with_extension("d")
}

/// The files that a program was built from, and the folders that its build scripts watch.
pub(super) fn sources(program: &Path) -> Vec<PathBuf> {
    parse_rule(&std::fs::read_to_string(dependency_list(program)).unwrap_or_default())
}

/// Cargo puts a backslash before each space in a path, and escapes nothing else.
fn parse_rule(rule: &str) -> Vec<PathBuf> {
    let words = rule.replace("\\ ", "\0");
    words.trim_end().split(' ').skip(1).map(|word| word.replace('\0', " ").into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_built_again_as_what_it_was_built_as() {
        let line = |package: &CargoPackage, program: &str| {
            package.arguments(program.as_ref()).join(" ".as_ref()).into_string().unwrap().replace('\\', "/")
        };
        let (unknown, features) = (CargoPackage::default(), Some("default,sound".into()));
        let known = CargoPackage { folder: Some("/g".into()), features, target: Some("a-b-c".into()) };
        assert_eq!(line(&unknown, "/g/target/debug/moon"), "build --bin moon --profile dev --target-dir /g/target");
        assert_eq!(
            line(&unknown, "t/release/examples/bow.exe"),
            "build --example bow --profile release --target-dir t"
        );
        let rest = "--no-default-features --features=default,sound --manifest-path /g/Cargo.toml --target-dir /t";
        assert_eq!(line(&known, "/t/fast/moon"), format!("build --bin moon --profile fast {rest}"));
        assert_eq!(
            line(&known, "/t/a-b-c/debug/moon"),
            format!("build --bin moon --profile dev --target a-b-c {rest}")
        );
    }

    #[test]
    fn a_rules_paths_may_have_spaces_drives_and_backslashes() {
        let paths = parse_rule("C:\\my\\ game\\moon.exe: C:\\my\\ game\\src\\main.rs /a/洞窟.rs\r\n");
        assert_eq!(paths, ["C:\\my game\\src\\main.rs", "/a/洞窟.rs"].map(PathBuf::from));
    }
}
