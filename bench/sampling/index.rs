// SPDX-License-Identifier: MIT OR GPL-2.0-only
// Keeps Rust's standard library busy with maps, formatting and sorting.
use std::collections::{BTreeMap, HashMap};

fn main() {
    let mut total = 0;
    for round in 0..60u64 {
        let mut counts: HashMap<String, u64> = HashMap::new();
        for i in 0..100_000u64 {
            *counts.entry(format!("{:x}", i * i % 65_521 + round)).or_default() += 1;
        }
        let sorted: BTreeMap<_, _> = counts.into_iter().collect();
        total += sorted.len();
    }
    assert!(total > 0);
}
