// SPDX-License-Identifier: MIT OR GPL-2.0-only
// As site.cc.
mod shop {
    #[inline(always)]
    #[allow(named_asm_labels)]
    fn weigh() {
        unsafe { std::arch::asm!("site: nop") }
    }

    #[inline(never)]
    pub fn checkout() {
        weigh();
    }
}

fn main() {
    shop::checkout();
}
