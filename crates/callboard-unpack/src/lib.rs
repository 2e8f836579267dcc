//! A small program that unpacks a game's large one on its web page.
//!
//! A release is packed with LZMA, which makes it a third smaller than gzip does and which no browser reads. The page
//! writes the packed bytes to `reserve`, calls `unpack`, and reads that many bytes at `unpacked`.

#![cfg(target_family = "wasm")]
#![expect(unsafe_code, reason = "the page calls these functions by name")]

use std::{cell::RefCell, io::Read};

use lzma_rust2::LzmaReader;

thread_local! {
    static BYTES: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

#[unsafe(no_mangle)]
extern "C" fn reserve(length: usize) -> *mut u8 {
    BYTES.set(vec![0; length]);
    BYTES.with_borrow_mut(Vec::as_mut_ptr)
}

/// Returns the length, or 0 if the bytes are damaged or cut short.
#[unsafe(no_mangle)]
extern "C" fn unpack() -> usize {
    let packed = BYTES.take();
    let reader = LzmaReader::new_mem_limit(&packed[..], u32::MAX, None);
    BYTES.with_borrow_mut(|bytes| reader.and_then(|mut reader| reader.read_to_end(bytes))).unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "C" fn unpacked() -> *const u8 {
    BYTES.with_borrow(Vec::as_ptr)
}
