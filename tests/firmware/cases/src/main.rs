//! Prints the host's result for each scenario.

fn main() -> Result<(), seqmill_core::Error> {
    for (name, scenario) in cases::SCENARIOS {
        println!("{name}|{:#010x}", scenario()?.0);
    }
    Ok(())
}
