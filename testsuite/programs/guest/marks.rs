// SPDX-License-Identifier: MIT OR GPL-2.0-only
extern "C" {
    fn write(descriptor: i32, bytes: *const u8, size: usize) -> isize;
}

#[inline(never)]
#[no_mangle]
fn leaf() -> isize {
    let name = *b"rust";
    unsafe { write(777, name.as_ptr(), name.len()) + 1 }
}

#[inline(never)]
#[no_mangle]
fn middle() -> isize {
    leaf() + 1
}

fn main() {
    std::process::exit((middle() - 1) as i32);
}
