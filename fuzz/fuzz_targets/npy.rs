//! Any bytes as a `.npy` file, and as its shape and data behind a valid start.
#![no_main]

use seqmill_tests::check::speech as check;

libfuzzer_sys::fuzz_target!(|input: (&str, &str, bool, &[u8])| {
    let (descr, shape, fortran, data) = input;
    check::npy(data);
    let order = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({shape})}}");
    check::npy(
        &[b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat(),
    );
});
