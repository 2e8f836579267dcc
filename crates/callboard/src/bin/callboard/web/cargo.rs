//! Finding the game, and having Cargo build it for a browser.

use std::{
    env,
    ffi::OsString,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use callboard::{Error, Result, tools::printable};
use serde::Deserialize;

const TARGET: &str = "wasm32-unknown-unknown";

/// A release is built for size, unless these variables say otherwise.
const SMALL: [(&str, &str); 4] = [
    ("CARGO_PROFILE_RELEASE_STRIP", "symbols"),
    ("CARGO_PROFILE_RELEASE_OPT_LEVEL", "z"),
    ("CARGO_PROFILE_RELEASE_LTO", "true"),
    ("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "1"),
];

#[derive(clap::Args)]
pub(super) struct Options {
    /// Make it small and fast, as for publishing
    #[arg(long)]
    release: bool,
    /// Features to build it with, such as `player`
    #[arg(short = 'F', long, value_name = "FEATURES")]
    features: Vec<String>,
    /// Leave out its default features
    #[arg(long)]
    no_default_features: bool,
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
    workspace_default_members: Vec<String>,
    target_directory: PathBuf,
}

#[derive(Deserialize)]
struct Package {
    id: String,
    name: String,
    manifest_path: PathBuf,
    default_run: Option<String>,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
}

/// One of the lines that a build prints for programs.
#[derive(Deserialize)]
struct Artifact {
    target: Target,
    manifest_path: PathBuf,
    executable: Option<PathBuf>,
    filenames: Vec<PathBuf>,
}

pub(super) struct Game {
    package: String,
    pub program: String,
    pub target_folder: PathBuf,
    /// Whether its content has a JPEG or a WebP file. A page without any is spared their decoders.
    has_photos: bool,
}

pub(super) struct Built {
    pub program: PathBuf,
    /// The page's files, from the very version of callboard that the game is built with.
    pub page: PathBuf,
    /// For a release, the small program that unpacks the game's.
    pub unpacker: Option<PathBuf>,
}

fn program(variable: &str, usual: &str) -> Command {
    Command::new(env::var_os(variable).unwrap_or_else(|| OsString::from(usual)))
}

/// What a command prints. Its own complaints go to the terminal.
fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output =
        command.stderr(Stdio::inherit()).output().map_err(|it| Error::msg(format!("cannot run `{name}`: {it}")))?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(Error::msg(format!("`{name}` has failed, as it says above")))
    }
}

/// The one that is asked for, or else the only one.
fn choose<'a, T>(all: &[&'a T], name: impl Fn(&T) -> &str, wanted: Option<&str>, flag: &str) -> Result<&'a T> {
    let fitting: Vec<_> = all.iter().filter(|it| wanted.is_none_or(|wanted| name(it) == wanted)).collect();
    let names = printable(&all.iter().map(|it| format!("`{}`", name(it))).collect::<Vec<_>>().join(", "));
    match (&fitting[..], wanted) {
        ([only], _) => Ok(only),
        _ if all.is_empty() => Err(Error::msg("there is no program here; a game has a `src/main.rs`")),
        (_, Some(wanted)) => {
            Err(Error::msg(format!("there is no program `{}`, but there is {names}", printable(wanted))))
        }
        (_, None) => Err(Error::msg(format!("say which is the game with `{flag}`: {names}"))),
    }
}

/// It goes by the first bytes, as the game will, since people do save a JPEG as `sky.png`.
fn is_photo(path: &Path) -> bool {
    let mut start = [0; 12];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && (start.starts_with(b"\xff\xd8\xff") || start.ends_with(b"WEBP"))
}

impl Package {
    fn programs(&self) -> Vec<&Target> {
        self.targets.iter().filter(|target| target.kind == ["bin"]).collect()
    }
}

impl Game {
    pub fn find(package: Option<&str>, bin: Option<&str>) -> Result<Self> {
        let json = output_of(program("CARGO", "cargo").args(["metadata", "--no-deps", "--format-version=1"]))?;
        let Metadata { packages, workspace_default_members, target_directory } = serde_json::from_slice(&json)?;
        let is_meant = |it: &&Package| package.is_some() || workspace_default_members.contains(&it.id);
        let games: Vec<_> = packages.iter().filter(is_meant).filter(|it| !it.programs().is_empty()).collect();
        let game = choose(&games, |it| &it.name, package, "-p")?;
        let program = choose(&game.programs(), |it| &it.name, bin.or(game.default_run.as_deref()), "--bin")?;
        let content = callboard_build::packaged_files(&game.manifest_path.with_file_name("")).map_err(Error::msg)?;
        let has_photos = content.iter().any(|name| is_photo(&game.manifest_path.with_file_name(name)));
        Ok(Self {
            package: game.name.clone(),
            program: program.name.clone(),
            target_folder: target_directory,
            has_photos,
        })
    }

    pub fn build(&self, options: &Options) -> Result<Built> {
        let library = output_of(program("RUSTC", "rustc").args(["--print=target-libdir", "--target", TARGET]))?;
        if !Path::new(String::from_utf8_lossy(&library).trim()).is_dir() {
            return Err(Error::msg(format!("this Rust cannot build for a browser; run `rustup target add {TARGET}`")));
        }
        let mut cargo = program("CARGO", "cargo");
        cargo.args(["rustc", "--target", TARGET, "--message-format=json-render-diagnostics"]);
        cargo.args(["--package", &self.package, "--bin", &self.program]);
        cargo.args(options.features.iter().flat_map(|features| ["--features", features]));
        cargo.args(self.has_photos.then_some("--features=callboard/decode"));
        cargo.args(options.no_default_features.then_some("--no-default-features"));
        if options.release {
            cargo.envs(SMALL.into_iter().filter(|(variable, _)| env::var_os(variable).is_none()));
            // Otherwise the linker leaves five bytes for each number that it fills in.
            cargo.args(["--release", "--", "-Cstrip=symbols", "-Clink-arg=--compress-relocations"]);
        } else {
            // A browser makes no use of debug information.
            cargo.arg("--config=profile.dev.debug=false");
        }
        let lines = output_of(&mut cargo)?;
        let artifacts = lines.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
        let (mut program, mut page, mut unpacker) = (None, None, None);
        for Artifact { target, manifest_path, executable, filenames } in artifacts {
            if target.name == "callboard_unpack" && options.release {
                unpacker = filenames.into_iter().find(|file| file.extension().is_some_and(|it| it == "wasm"));
            }
            program = executable.or(program);
            page = (target.name == "callboard_web").then(|| manifest_path.with_file_name("page")).or(page);
        }
        let lacks = || Error::msg("the program must end in `callboard::main`, with callboard's feature `cli`");
        program.zip(page).map(|(program, page)| Built { program, page, unpacker }).ok_or_else(lacks)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_photo_is_known_whatever_its_name() {
        let folder = tempfile::tempdir().unwrap();
        let starts: [&[u8]; 5] = [
            b"\xff\xd8\xff\xe0\0\x10JFIF\0\x01",
            b"RIFF\0\0\0\0WEBP",
            b"RIFF\0\0\0\0WAVE",
            b"\x89PNG\r\n\x1a\n\0\0\0\r",
            b"",
        ];
        let found = starts.map(|start| {
            std::fs::write(folder.path().join("sky.png"), start).unwrap();
            is_photo(&folder.path().join("sky.png"))
        });
        assert_eq!(found, [true, true, false, false, false]);
    }
}
