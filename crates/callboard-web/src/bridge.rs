//! What this side can ask of the page. Each request is JSON with some bytes, and is answered at once.
//!
//! Only numbers and bytes cross, so a game's program needs no tool to be run over it, and no version of one to match.

use std::io;

use serde::{Serialize, de::DeserializeOwned};

/// `page/main.js` has a function for each.
#[derive(Serialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
pub(crate) enum Request<'a> {
    /// The game has this name, under which its files are stored.
    Begin {
        name: &'a str,
    },
    /// The event that the page wants to pass on.
    Event,
    /// The file that the player has opened.
    OpenedFile,
    /// Offers the bytes as a download.
    Download {
        name: &'a str,
    },
    Random {
        length: usize,
    },
    Log {
        is_error: bool,
        text: &'a str,
    },
    /// What the player has asked of the page cannot be done.
    Refuse {
        text: &'a str,
    },
    /// The game cannot go on.
    Fail {
        text: &'a str,
    },
    /// What the game wants of its window.
    Wishes(&'a crate::page::Wishes),
    /// For `callboard.status()`.
    Status(&'a crate::page::Status),
    /// The game has quit.
    Finish,

    /// Makes a texture of the bytes, which are RGBA.
    Texture {
        width: u32,
        height: u32,
        is_smooth: bool,
    },
    /// Makes a texture of white text in the browser's font, and answers with its number and size.
    TextTexture {
        text: &'a str,
        height: f32,
        align: f32,
    },
    DropTexture {
        texture: u32,
    },
    /// Paints the bytes, which are vertices. Each batch is a texture and a number of vertices.
    Paint {
        area: [f32; 4],
        batches: &'a [(u32, u32)],
    },
    /// Queues the bytes, which are pairs of samples.
    Samples,

    ReadFile {
        name: &'a str,
    },
    WriteFile {
        name: &'a str,
    },
    CopyFile {
        from: &'a str,
        to: &'a str,
    },
    RemoveFile {
        name: &'a str,
    },
    /// Answers with each name and its time, in milliseconds since 1970.
    ListFiles,
    Now,

    /// Opens a WebSocket to the server of this name, or with none to the page's usual one. Answers with its number.
    #[cfg(feature = "net")]
    Connect {
        server: Option<&'a str>,
    },
    #[cfg(feature = "net")]
    Send {
        socket: u32,
    },
    /// Answers with a datagram, or with nothing.
    #[cfg(feature = "net")]
    Receive {
        socket: u32,
    },
    #[cfg(feature = "net")]
    Disconnect {
        socket: u32,
    },
}

impl Request<'_> {
    /// The error is the text of what the page has thrown.
    pub fn bytes(&self, bytes: &[u8]) -> io::Result<Vec<u8>> {
        match exchange(&serde_json::to_vec(self)?, bytes) {
            (true, answer) => Ok(answer),
            (false, why) if why == b"NotFound" => Err(io::ErrorKind::NotFound.into()),
            (false, why) => Err(io::Error::other(String::from_utf8_lossy(&why))),
        }
    }

    /// For an answer in JSON.
    pub fn value<T: DeserializeOwned>(&self, bytes: &[u8]) -> io::Result<T> {
        Ok(serde_json::from_slice(&self.bytes(bytes)?)?)
    }

    /// For a request that has no answer, and about whose failure nothing could be done.
    pub fn tell(&self, bytes: &[u8]) {
        _ = self.bytes(bytes);
    }
}

#[cfg(target_family = "wasm")]
#[expect(unsafe_code, reason = "the page reads and writes this program's memory")]
fn exchange(request: &[u8], bytes: &[u8]) -> (bool, Vec<u8>) {
    #[link(wasm_import_module = "callboard")]
    unsafe extern "C" {
        /// Returns the length of the answer, or the complement of an error's.
        fn ask(request: *const u8, request_length: usize, bytes: *const u8, length: usize) -> i32;
        fn take_answer(into: *mut u8);
    }
    // SAFETY: the page only reads the two slices, and only during the call.
    let outcome = unsafe { ask(request.as_ptr(), request.len(), bytes.as_ptr(), bytes.len()) };
    let mut answer = vec![0; outcome.max(!outcome) as usize];
    // SAFETY: the page writes as many bytes as it has just said.
    unsafe { take_answer(answer.as_mut_ptr()) };
    (outcome >= 0, answer)
}

/// The crate builds for any target, so that it is checked and tested with the rest.
#[cfg(not(target_family = "wasm"))]
fn exchange(_: &[u8], _: &[u8]) -> (bool, Vec<u8>) {
    (false, b"this is no web page".into())
}

/// Fills a buffer with the browser's secure random numbers.
pub(crate) fn random(buffer: &mut [u8]) -> io::Result<()> {
    buffer.copy_from_slice(&Request::Random { length: buffer.len() }.bytes(&[])?);
    Ok(())
}
