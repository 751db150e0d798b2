//! Holds the stepping loop, the kernel and labelling to the model.

use seqmill::Task;
use seqmill::tasks::{Id, Indices, Level};
use seqmill_core::automata::*;
use seqmill_core::random::Chance;
use serde_json::Value;

use super::cases::{Choices, TASKS};
use crate::model::automata::{self as model, factors, generators, number};
use crate::model::inputs;

type Row = (Vec<i64>, Vec<i64>);

/// Enough tokens to earn a table of each form, and few enough that it is built quickly.
pub const SMALL_TABLES: u64 = 1 << 20;

/// Checks a task, options and batch that the bytes choose.
pub fn any_task(bytes: &[u8]) {
    let mut choices = Choices(bytes);
    let name = choices.one_of(&TASKS);
    task(name, choices);
}

pub fn task(name: &str, mut choices: Choices) {
    let config = choices.config(name);
    let most = (3000 / number(&config, "length", 0) as u64).clamp(4, 40);
    let (count, step) = (u64::from(choices.byte()) % (most + 1), choices.one_of(&[1, 1, 3, 1 << 33]));
    let any = choices.word() / 2;
    let start = choices.one_of(&[0, any, (1 << 32) - 2]);
    let indices = Indices::new(start, count * step, seqmill::Shard::new(step - 1, step).unwrap()).unwrap();
    let expected = rows_agree(&config, indices, choices.one_of(&[SMALL_TABLES, 0]));

    // One token changed to anything at all must be labelled, or refused, as the model does.
    let mut tokens = expected.first().map_or(Vec::new(), |row| row.0.clone());
    if let Some(token) = tokens.get_mut(usize::from(choices.byte() % 16)) {
        let (near, any) = (*token + i64::from(choices.byte() % 7) - 3, choices.word() as i64);
        *token = choices.one_of(&[near, near, near, any, near + (1 << 32)]);
    }
    labels_agree(&config, &tokens).ok();
}

/// Returns the rows, once the model, the stepping loop and the kernel in each of its forms agree on them.
///
/// The task is first told of `expected_tokens` of work, which decides the table that it builds.
pub fn rows_agree(config: &Value, indices: Indices, expected_tokens: u64) -> Vec<Row> {
    let row = |place| {
        let tokens = inputs::tokens(config, indices.at(place));
        (tokens.clone(), model::labels(config, &tokens).unwrap())
    };
    let expected: Vec<Row> = (0..indices.count()).map(row).collect();

    let task = Task::from_config(config.clone()).unwrap_or_else(|error| panic!("{error}: {config}"));
    let stepping = core_task(config);
    for (place, row) in expected.iter().enumerate() {
        let split = config["split"].as_str().map(|part| match part {
            "train" => Split::TRAIN,
            "validation" => Split::VALIDATION,
            _ => Split::TEST,
        });
        assert_eq!(&stepping.row(task.examples(), split, indices.at(place as u64)), row, "stepping {config}");
    }
    task.expect(expected_tokens / task.width() as u64);
    for task in levels().into_iter().map(|level| task.with_level(level)) {
        batch_agrees::<u8>(&task, indices, &expected);
        batch_agrees::<u16>(&task, indices, &expected);
        batch_agrees::<i32>(&task, indices, &expected);
        batch_agrees::<i64>(&task, indices, &expected);
        rows_are_labelled(&task, &expected);
    }
    expected
}

fn rows_are_labelled(task: &Task, expected: &[Row]) {
    let mut rows: Vec<Row> = expected.iter().map(|row| (row.0.clone(), vec![-1; row.1.len()])).collect();
    let label = |rows: &mut [Row]| {
        task.label_rows(&mut Vec::from_iter(rows.iter_mut().map(|row| (&row.0[..], &mut row.1[..]))))
    };
    label(&mut rows).unwrap();
    assert_eq!(rows, expected, "{task:?}");

    // Of several bad rows the first is named, though a later one goes wrong sooner.
    let first = rows.len() / 2;
    if let Some([bad, .., last]) = rows.get_mut(first..(first + 2).min(expected.len())) {
        let at = bad.0.len() - 1;
        (bad.0[at], last.0[0]) = (task.n_tokens().into(), -1);
        let (row, error) = label(&mut rows).unwrap_err();
        assert!(row == first && error.to_string().contains(&format!("position {at} ")), "{row}: {error}");
    }
}

fn levels() -> Vec<Level> {
    let mut levels = vec![Level::new()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        [Level::new().as_avx2().map(Level::Avx2), Level::new().as_sse4_2().map(Level::Sse4_2)]
            .into_iter()
            .flatten(),
    );
    levels.push(Level::baseline());
    levels
}

fn batch_agrees<T: Id>(task: &Task, indices: Indices, expected: &[Row]) {
    let (ignored, largest): (i64, i64) = (T::IGNORED.into(), T::MAX_TOKEN.into());
    let fits =
        i64::from(task.n_tokens()) - 1 <= largest && (ignored < 0 || i64::from(task.n_labels()) <= largest);
    let Ok(batch) = task.batch::<T>(indices) else { return assert!(!fits, "{task:?} as {}", T::DTYPE) };
    assert!(fits, "{task:?} as {}", T::DTYPE);
    assert_eq!(batch.lengths.len(), expected.len());

    let (mut tokens, mut labels) = (Vec::new(), Vec::new());
    for ((row, &length), count) in expected.iter().zip(&batch.lengths).zip(1..) {
        assert_eq!(length as usize, row.0.len(), "{task:?}");
        assert!(row.0.iter().all(|&token| token < task.n_tokens().into()), "{task:?}");
        assert!(row.1.iter().all(|&label| label < task.n_labels().into()), "{task:?}");
        tokens.extend(&row.0);
        tokens.resize(count * task.width(), 0);
        labels.extend(row.1.iter().map(|&label| if label == model::IGNORED { ignored } else { label }));
        labels.resize(count * task.width(), ignored);
    }
    assert!(batch.tokens.iter().map(|&id| id.into()).eq(tokens), "tokens of {task:?} as {}", T::DTYPE);
    assert!(batch.labels.iter().map(|&id| id.into()).eq(labels), "labels of {task:?} as {}", T::DTYPE);
}

/// Returns the labels, or the position of the refused token, once the model, the core and the host agree.
pub fn labels_agree(config: &Value, tokens: &[i64]) -> Result<Vec<i64>, usize> {
    let expected = model::labels(config, tokens);
    assert_eq!(core_task(config).labels(tokens), expected, "{config} on {tokens:?}");
    let mut labels = vec![0; tokens.len()];
    match (Task::from_config(config.clone()).unwrap().label(tokens, &mut labels), &expected) {
        (Ok(()), Ok(expected)) => assert_eq!(&labels, expected, "{config}"),
        (Err(error), Err(at)) => assert!(error.to_string().contains(&format!("position {at} ")), "{error}"),
        (got, _) => panic!("{config} on {tokens:?} gives {got:?}, not {expected:?}"),
    }
    expected
}

/// A task of the core, with no help from the host.
trait CoreTask {
    fn row(&self, examples: &Examples, split: Option<Split>, index: u64) -> Row;
    fn labels(&self, tokens: &[i64]) -> Result<Vec<i64>, usize>;
}

impl<A: Automaton> CoreTask for A {
    fn row(&self, examples: &Examples, split: Option<Split>, index: u64) -> Row {
        let open = || {
            split.map_or(examples.steps(self, index), |split| examples.steps_in(split, self, index).unwrap())
        };
        let mut steps = open();
        let (mut tokens, mut labels) = (vec![0; steps.len()], vec![0; steps.len()]);
        let one_by_one: Row = open().map(|step| (i64::from(step.token), i64::from_label(step.label))).unzip();
        // Some steps are taken one at a time first, since a fill must go on from anywhere.
        let taken = index as usize % 7 % (tokens.len() + 1);
        for place in 0..taken {
            let step = steps.next().unwrap();
            (tokens[place], labels[place]) = (step.token.into(), i64::from_label(step.label));
        }
        assert_eq!(steps.fill(&mut tokens[taken..], &mut labels[taken..]), Ok(one_by_one.0.len() - taken));
        assert_eq!((tokens, labels), one_by_one);
        assert_eq!(steps.next(), None);
        one_by_one
    }

    fn labels(&self, tokens: &[i64]) -> Result<Vec<i64>, usize> {
        let mut labels = vec![0; tokens.len()];
        match label(self, tokens, &mut labels) {
            Ok(()) => Ok(labels),
            Err(seqmill_core::Error::UnknownToken { position }) => Err(position),
            Err(other) => panic!("{other}"),
        }
    }
}

fn core_task(config: &Value) -> Box<dyn CoreTask> {
    let get = |key, default| number(config, key, default) as u32;
    let chance = |key: &str, default| Chance::new(config[key].as_f64().unwrap_or(default)).unwrap();
    let prob1 = chance("prob1", 0.5);
    let kind = |names: &[&str]| {
        names.iter().position(|name| config["label_type"] == *name).map_or(0, |place| place + 1)
    };
    let chair = [PermutationLabel::State, PermutationLabel::FirstChair][kind(&["first_chair"])];
    match config["name"].as_str().unwrap() {
        "parity" => Box::new(Parity::new(prob1)),
        "gridworld" => {
            let labels = [GridworldLabel::State, GridworldLabel::Parity, GridworldLabel::Boundary];
            Box::new(Gridworld::new(get("n", 9), prob1, labels[kind(&["parity", "boundary"])]).unwrap())
        }
        "abab" => {
            let label = [AbabLabel::State, AbabLabel::Boundary][kind(&["boundary"])];
            Box::new(Abab::new(chance("prob_abab_pos_sample", 0.25), prob1, label))
        }
        "add" => {
            let labels = [AddLabel::State, AddLabel::Digit, AddLabel::Carry, AddLabel::Carry];
            Box::new(
                Add::new(get("n_addends", 2), prob1, labels[kind(&["digit", "carry", "position"])]).unwrap(),
            )
        }
        "flipflop" => Box::new(Flipflop::new(get("n", 2)).unwrap()),
        "cyclic" => Box::new(Cyclic::new(get("n", 5), get("n_actions", 2)).unwrap()),
        "dihedral" => {
            let labels = [
                DihedralLabel::State,
                DihedralLabel::Toggle,
                DihedralLabel::Position,
                DihedralLabel::Position,
            ];
            Box::new(Dihedral::new(get("n", 4), labels[kind(&["toggle", "position", "positions"])]).unwrap())
        }
        "quaternion" => Box::new(Quaternion),
        "symmetric" => Box::new(Symmetric::new(get("n", 5), get("n_actions", 3), chair).unwrap()),
        "alternating" => Box::new(Alternating::new(get("n", 5), chair).unwrap()),
        "permutation_reset" => {
            let permutation =
                |items: Vec<i64>| Permutation::new(&items.iter().map(|&item| item as u8).collect::<Vec<_>>());
            let generators: Vec<_> = generators(config).into_iter().flat_map(permutation).collect();
            let given: Vec<f64> = serde_json::from_value(config["perm_probs"].clone()).unwrap_or_default();
            let share =
                |count: usize| Chance::new(given[..count].iter().sum::<f64>() / given.iter().sum::<f64>());
            let uneven = given.iter().any(|&probability| probability != given[0]);
            let thresholds: Vec<_> = (1..given.len()).filter(|_| uneven).flat_map(share).collect();
            Box::new(PermutationReset::new(get("n", 5), generators, thresholds).unwrap())
        }
        "group" if config["max_moved"].is_u64() => {
            Box::new(PermutationGroup::symmetric(factors(config)[0].1 as u32, get("max_moved", 0)).unwrap())
        }
        "group" => {
            let factor = |(family, n, _): (char, i64, i64)| match family {
                'Z' => Factor::Cyclic(n as u32),
                'S' => Factor::Symmetric(n as u32),
                _ => Factor::Alternating(n as u32),
            };
            Box::new(Group::new(&factors(config).into_iter().map(factor).collect::<Vec<_>>()).unwrap())
        }
        "even_pairs" => Box::new(EvenPairs),
        "cycle_navigation" => Box::new(CycleNavigation),
        "modular_arithmetic" => Box::new(ModularArithmetic::new(get("modulus", 5)).unwrap()),
        "flipflop_lm" => Box::new(FlipflopLm::new(chance("p_ignore", 0.8))),
        "dyck" => {
            let label = [DyckLabel::Depth, DyckLabel::NextMask][kind(&["next_mask"])];
            Box::new(Dyck::new(get("kinds", 2), get("depth", 3), label).unwrap())
        }
        _ => {
            let labels = [AcceptorLabel::Accept, AcceptorLabel::State, AcceptorLabel::NextMask];
            Box::new(Tomita::new(get("grammar", 1), labels[kind(&["state", "next_mask"])]).unwrap())
        }
    }
}
