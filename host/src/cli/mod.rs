//! The `seqmill` command.

mod abrupt;
mod balance;
mod checksum;
mod decode;
mod export;
mod generate;
mod inspect;
mod label;
mod mask;
mod progress;
mod rows;
mod score;
mod shuffle;
mod task_args;
mod tasks;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub use self::abrupt::Allocator;
use self::progress::{progress, seed_or_random};
use crate::tasks::Entry;
use crate::{Error, Output, Result};

/// Fast, reproducible training data for sequence models.
#[derive(Parser)]
#[command(name = "seqmill", bin_name = "seqmill", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Tasks(tasks::Args),
    Generate(generate::Args),
    Label(label::Args),
    Inspect(inspect::Args),
    Score(score::Args),
    Export(export::Args),
    Checksum(checksum::Args),
    Mask(mask::Args),
    Balance(balance::Args),
    Shuffle(shuffle::Args),
    Decode(decode::Args),
}

/// Runs the command with these arguments, the program's name first, and returns its exit status.
///
/// It is meant to be all that a process does: it takes over the signals that end one.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    abrupt::prepare();
    let arguments: Vec<_> = arguments.into_iter().collect();
    let task = arguments.iter().find_map(|argument| Entry::named(argument.to_str()?).ok());
    let matches = task_args::add_help(Cli::command(), task).try_get_matches_from(arguments);
    let result = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => match cli.command {
            Command::Tasks(args) => args.run(),
            Command::Generate(args) => args.run(),
            Command::Label(args) => args.run(),
            Command::Inspect(args) => args.run(),
            Command::Score(args) => args.run(),
            Command::Export(args) => args.run(),
            Command::Checksum(args) => args.run(),
            Command::Mask(args) => args.run(),
            Command::Balance(args) => args.run(),
            Command::Shuffle(args) => args.run(),
            Command::Decode(args) => args.run(),
        },
        Err(usage) if usage.use_stderr() => {
            usage.print().ok();
            return usage.exit_code() as u8;
        }
        Err(help) => help.print().map_err(|cause| Error::from(cause).at("standard output")),
    };
    match result {
        Ok(()) => {}
        // Whoever was reading has had enough, as `head` does.
        Err(Error::Io(cause)) if cause.kind() == io::ErrorKind::BrokenPipe => {}
        Err(error) => {
            tell(format_args!("error: {error}"));
            return 1;
        }
    }
    progress::tell_seed();
    0
}

/// Prints a line on standard error. Unlike `eprintln!`, it does not panic when that is closed.
fn tell(message: impl Display) {
    writeln!(io::stderr(), "{message}").ok();
}

/// Prints on standard output.
fn print(text: impl Display) -> Result<()> {
    Ok(Output::create(None)?.write_all(text.to_string().as_bytes())?)
}

/// Prints a result for people, or as one line of JSON.
fn report(result: &(impl Display + serde::Serialize), json: bool) -> Result<()> {
    if json { print(format_args!("{}\n", crate::json!(result))) } else { print(result) }
}
