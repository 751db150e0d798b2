//! The `seqmill` command.

mod balance;
mod checksum;
mod decode;
mod export;
mod generate;
mod inspect;
mod label;
mod mask;
mod score;
mod shuffle;
mod task_args;
mod tasks;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::error::bail;
use crate::tasks::Entry;
use crate::{Result, Shard};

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
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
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
        Err(usage) => {
            usage.print().ok();
            return usage.exit_code() as u8;
        }
    };
    match result {
        Err(error) if !error.is_closed_pipe() => {
            tell(format_args!("error: {error}"));
            1
        }
        _ => 0,
    }
}

/// Prints a line on standard error. Unlike `eprintln!`, it does not panic when that is closed.
fn tell(message: impl std::fmt::Display) {
    writeln!(io::stderr(), "{message}").ok();
}

/// Prints a result for people, or as one line of JSON.
fn report(result: &(impl std::fmt::Display + serde::Serialize), json: bool) -> Result<()> {
    let text = if json { format!("{}\n", crate::json!(result)) } else { result.to_string() };
    Ok(io::stdout().write_all(text.as_bytes())?)
}

/// The given seed, or a new one that is reported. Shards must agree, so they need a given one.
fn seed_or_random(seed: Option<u64>, shard: Shard) -> Result<u64> {
    if let Some(seed) = seed {
        return Ok(seed);
    }
    if shard != Shard::WHOLE {
        bail!("--shard needs --seed, so that all shards draw from the same data");
    }
    let seed = crate::random_seed()?;
    tell(format_args!("no seed given; repeat this run with --seed {seed}"));
    Ok(seed)
}

/// A bar that counts `unit`s on standard error, if that is a terminal.
fn progress(total: Option<u64>, unit: &'static str) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (ProgressBar::new(total), "{wide_bar} {human_pos}/{human_len} {msg}, {eta} left"),
        None => (ProgressBar::no_length(), "{spinner} {human_pos} {msg} in {elapsed}"),
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    bar.with_style(style).with_message(unit).with_finish(ProgressFinish::AndClear)
}
