//! Runs the Rust that docs/firmware.md shows.

#![no_std]
#![no_main]

use seqmill_firmware::{entry, finish};

include!("../target/generated/manual.rs");

fn check() -> Result<(), Error> {
    let (mut tokens, mut labels, mut sum) = ([0; 512], [0; 512], 0);
    assert!(fill(0, &mut tokens, &mut labels)? == 512);
    let mut filled = tokens.iter().zip(labels);
    let perfect = |token| {
        sum = (sum + token) % 5;
        assert!(filled.next() == Some((&(token as u8), sum as u8)));
        sum
    };
    assert!(score(perfect)? == 512);
    Ok(())
}

#[entry]
fn main() -> ! {
    finish(check())
}
