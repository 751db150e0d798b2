//! Links each image for its board, with the plain C loops that `run` has compiled.

use std::{env, fs};

fn main() {
    let (target, out) = (env::var("TARGET").unwrap(), env::var("OUT_DIR").unwrap());
    let memory = if target.starts_with("riscv") {
        let aliases = [("TEXT", "FLASH"), ("RODATA", "FLASH")].into_iter();
        let aliases = aliases.chain(["DATA", "BSS", "HEAP", "STACK"].map(|region| (region, "RAM")));
        aliases.fold(
            "MEMORY { FLASH : ORIGIN = 0x80000000, LENGTH = 256K\n RAM : ORIGIN = 0x80100000, LENGTH = 16K }"
                .into(),
            |text: String, (region, place)| format!("{text}\nREGION_ALIAS(\"REGION_{region}\", {place});"),
        )
    } else {
        "MEMORY { FLASH : ORIGIN = 0, LENGTH = 256K\n RAM : ORIGIN = 0x20000000, LENGTH = 16K }".into()
    };
    fs::write(format!("{out}/memory.x"), memory).unwrap();
    let plain = format!("{}/target/generated/plain-{target}.o", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-search={out}");
    println!("cargo::rustc-link-arg=-Tlink.x\ncargo::rustc-link-arg=-Tdefmt.x");
    println!("cargo::rustc-link-arg-bins={plain}\ncargo::rerun-if-changed={plain}");
}
