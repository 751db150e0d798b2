//! A task and its options on the command line, all taken from the registry.

use clap::{Arg, ArgAction, ArgMatches, Command};
use serde_json::{Map, Value, json};

use crate::tasks::Entry;
use crate::{Result, Task};

/// The configuration that the arguments spell. The registry checks it, so errors read as in Python.
pub struct TaskArgs(Map<String, Value>);

impl TaskArgs {
    /// The task, with these further keys in its configuration.
    pub fn task(&self, further: Value) -> Result<Task> {
        let mut config = self.0.clone();
        config.extend(further.as_object().cloned().unwrap_or_default());
        Task::from_config(config.into())
    }
}

/// The options of all tasks, each once.
fn option_names() -> impl Iterator<Item = &'static str> {
    let names = Entry::all().flat_map(|entry| entry.settings).map(|setting| setting.name);
    names.collect::<std::collections::BTreeSet<_>>().into_iter()
}

fn option(name: &'static str) -> Arg {
    Arg::new(name).long(name.replace('_', "-")).allow_negative_numbers(true)
}

impl clap::Args for TaskArgs {
    fn augment_args(command: Command) -> Command {
        command
            .arg(
                Arg::new("name")
                    .value_name("TASK")
                    .required(true)
                    .help("The task; see below for its options"),
            )
            .arg(option("length").value_name("T").help("Tokens in an example [default: 20 for most tasks]"))
            .arg(
                option("min_length").value_name("T").help("Draw each length uniformly from this to --length"),
            )
            .arg(
                option("random_length")
                    .action(ArgAction::SetTrue)
                    .allow_negative_numbers(false)
                    .help("Same as --min-length 1"),
            )
            .args(option_names().map(|name| option(name).hide(true)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for TaskArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |name: &str| Some((name.to_owned(), matches.get_one::<String>(name)?.as_str().into()));
        let mut config: Map<_, _> =
            ["name", "length", "min_length"].into_iter().chain(option_names()).filter_map(given).collect();
        config.insert("random_length".into(), matches.get_flag("random_length").into());
        Ok(Self(config))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

/// What picks an example, apart from its index.
#[derive(clap::Args)]
pub struct SeriesArgs {
    /// The same seed gives the same examples [default: a new one, which is reported]
    #[arg(long, value_name = "S")]
    pub seed: Option<u64>,
    /// Each epoch has fresh examples
    #[arg(long, value_name = "E", default_value_t = 0)]
    epoch: u32,
    /// train, validation or test: no input belongs to two, whatever the seeds
    #[arg(long, value_name = "PART")]
    split: Option<String>,
    /// The percentages of the three splits [default: 80,10,10]
    #[arg(long, value_name = "A,B,C", requires = "split")]
    split_shares: Option<String>,
}

impl SeriesArgs {
    pub fn config(&self) -> Value {
        json!({"seed": self.seed, "epoch": self.epoch, "split": self.split, "split_shares": self.split_shares})
    }
}

/// Ends the help of each command that takes a task with the page of `task`, or with a list of all.
pub fn add_help(command: Command, task: Option<&Entry>) -> Command {
    let help = task.map_or_else(super::tasks::listing, Entry::to_string);
    command.mut_subcommands(|command| {
        let takes_task = command.get_arguments().any(|argument| argument.get_id() == "random_length");
        if takes_task { command.after_help(help.clone()) } else { command }
    })
}
