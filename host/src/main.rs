//! The `seqmill` command.

fn main() -> std::process::ExitCode {
    seqmill::cli::run(std::env::args_os()).into()
}
