// SPDX-License-Identifier: MIT OR GPL-2.0-only
//! A panic that unwinds through a large frame, which Rust probes, and a destructor.
use std::panic;

#[inline(never)]
fn descend(depth: usize) -> usize {
    let mut large = [0u8; 20000];
    let text = format!("at depth {}", depth);
    if depth == 0 {
        panic::resume_unwind(Box::new(text));
    }
    unsafe { std::ptr::write_volatile(&mut large[depth], 1) };
    descend(depth - 1) + text.len()
}

fn main() {
    assert!(panic::catch_unwind(|| descend(2)).is_err());
}
