// SPDX-License-Identifier: GPL-2.0
// Its hot loop is the standard library's iterators, inlined around mix().
use std::collections::HashMap;
trait Score { fn score(&self) -> u64; }
struct Doc(String);
#[inline(always)]
fn mix(h: u64, c: u8) -> u64 { (h * 31 + c as u64) % 1000000007 }
impl Score for Doc {
    #[inline]
    fn score(&self) -> u64 { (0..if cfg!(fix) {4} else {40}).fold(0, |h, _| self.0.bytes().fold(h, mix)) }
}
#[inline(never)]
fn build<T: Score>(v: &[T]) -> usize { let mut m = HashMap::new(); for d in v { *m.entry(d.score()).or_insert(0u32) += 1; } m.len() }
#[inline(never)]
fn sort_docs(v: &mut Vec<Doc>) { v.sort_by(|a, b| a.0.cmp(&b.0)); }
fn main() {
    let mut x = 1u32;
    let mut v: Vec<Doc> = (0..100000).map(|_| { x = x.wrapping_mul(1664525).wrapping_add(1013904223); Doc(format!("customer-number-{}", x % 20000)) }).collect();
    sort_docs(&mut v);
    println!("{}", build(&v));
}
