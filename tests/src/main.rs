//! The `seqmill` command.

#[global_allocator]
static ALLOCATOR: seqmill::cli::Allocator = seqmill::cli::Allocator;

fn main() -> std::process::ExitCode {
    seqmill::cli::run(std::env::args_os()).into()
}
