//! Keys, secrets and tokens as one line: `callboard-KIND-VERSION:BASE64`.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use callboard_core::Source;

use crate::NetError;

const VERSION: u32 = 1;

pub(super) fn write(kind: &str, bytes: &[u8]) -> String {
    format!("callboard-{kind}-{VERSION}:{}\n", URL_SAFE_NO_PAD.encode(bytes))
}

/// Decodes a line that `write` made. No error quotes the text, which may be a secret of another kind.
pub(super) fn read(kind: &str, text: &str) -> Result<Vec<u8>, NetError> {
    let source = Source::new(kind, text.to_owned());
    let line = source.text().trim();
    let parts = line.strip_prefix(&format!("callboard-{kind}-")).and_then(|rest| rest.split_once(':'));
    match parts.and_then(|(version, data)| Some((version.parse::<u32>().ok()?, data))) {
        Some((VERSION, data)) => URL_SAFE_NO_PAD.decode(data).map_err(|_| damaged(kind)),
        Some((version, _)) => {
            Err(NetError::Invalid(format!("this {kind} has version {version}, and only {VERSION} can be read")))
        }
        None => Err(NetError::Invalid(format!("this is not a {kind}: one begins with `callboard-{kind}-`"))),
    }
}

pub(super) fn read_array<const N: usize>(kind: &str, text: &str) -> Result<[u8; N], NetError> {
    read(kind, text)?.try_into().map_err(|_| damaged(kind))
}

pub(super) fn damaged(kind: &str) -> NetError {
    NetError::Invalid(format!("this {kind} is cut short or damaged"))
}
