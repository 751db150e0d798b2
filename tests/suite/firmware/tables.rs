//! An exported table is the task that it came from.

use proptest::prelude::*;
use seqmill::firmware::Export;
use seqmill::{Task, json};
use seqmill_core::automata::{Automaton, Element, Examples, Law, label};
use seqmill_core::firmware::{Table, TableParts};
use seqmill_core::random::Chance;
use seqmill_tests::check::cases::{Choices, TASKS};
use seqmill_tests::model::{automata as model, inputs};
use seqmill_tests::{check, seeded};
use serde_json::Value;

use crate::filling::fillings;

fn export(config: &Value) -> (Task, Export) {
    let task = Task::from_config(config.clone()).unwrap();
    let export = Export::new(&task).unwrap_or_else(|error| panic!("{error}: {config}"));
    (task, export)
}

fn row(table: &Table, examples: &Examples, index: u64) -> (Vec<i64>, Vec<i64>) {
    examples.steps(table, index).map(|step| (i64::from(step.token), i64::from_label(step.label))).unzip()
}

fn labels(table: &Table, tokens: &[i64]) -> Result<Vec<i64>, usize> {
    let mut labels = vec![0; tokens.len()];
    match label(table, tokens, &mut labels) {
        Err(seqmill_core::Error::UnknownToken { position }) => Err(position),
        result => Ok(result.map(|()| labels).unwrap()),
    }
}

fn table_equals_model(config: &Value, choices: &mut Choices) {
    let (task, export) = export(config);
    let table = Table::new(export.parts()).unwrap();
    assert_eq!([table.n_tokens(), table.n_labels()], [task.n_tokens(), task.n_labels()]);
    for index in 0..4 {
        let mut tokens = inputs::tokens(config, index);
        let expected = (tokens.clone(), model::labels(config, &tokens).unwrap());
        assert_eq!(row(&table, task.examples(), index), expected, "{config}");

        let place = usize::from(choices.byte()) % tokens.len();
        tokens[place] += i64::from(choices.byte() % 7) - 3;
        assert_eq!(labels(&table, &tokens), model::labels(config, &tokens), "{config} on {tokens:?}");
    }
}

#[test]
fn the_table_of_every_task_equals_the_model() {
    for name in TASKS {
        let config = json!({"name": name, "length": 70, "min_length": 1, "seed": 5});
        table_equals_model(&config, &mut Choices(&[3, 4, 9, 2, 1, 6, 0, 5]));
    }
}

#[test]
fn the_size_of_a_table_counts_its_thresholds() {
    let (_, export) = export(&json!({"name": "permutation_reset", "perm_probs": [0.3, 0.7]}));
    let (states, tokens, thresholds) = (120, 122, 1);
    assert_eq!(export.bytes(), 2 * states * tokens + 4 * states + 2 * tokens + 4 * thresholds);
}

#[test]
fn a_table_whose_parts_disagree_is_refused() {
    let (_, export) = export(&json!({"name": "dyck", "kinds": 1}));
    let parts = export.parts();
    for broken in [
        TableParts { format: 2, ..parts },
        TableParts { n_tokens: 3, ..parts },
        TableParts { law: Law::Uniform(0), ..parts },
        TableParts { law: Law::Bits { count: 33, chance: Chance::HALF }, ..parts },
        TableParts { moves: &parts.moves[1..], ..parts },
        TableParts { labels: &[], ..parts },
        TableParts { tokens: &parts.tokens[1..], ..parts },
        TableParts { leaps: &parts.leaps[1..], ..parts },
    ] {
        assert!(Table::new(broken).is_err(), "{broken:?}");
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn small_tables_equal_the_model(bytes in prop::collection::vec(any::<u8>(), 200), filling in fillings()) {
        let mut choices = Choices(&bytes);
        let name = choices.one_of(&TASKS);
        let config = choices.config(name);
        let task = Task::from_config(config.clone()).unwrap();
        let size = |key| model::number(&config, key, 0);
        let has_few_states = size("depth") < 5 && size("kinds") < 5 && (size("n") < 6 || size("n") < 300 && name == "gridworld");
        prop_assume!(has_few_states && task.n_tokens() < 130 && task.n_labels() < 1000 && size("modulus") < 12);
        table_equals_model(&config, &mut choices);
        filling.check(&Table::new(export(&config).1.parts()).unwrap());
    }

    #[test]
    fn tables_of_users_machines_give_their_examples(
        moves in (1..7usize, 1..4usize).prop_flat_map(|(states, tokens)| {
            prop::collection::vec(prop::collection::vec(0..states, tokens), states)
        }),
        filling in fillings(),
    ) {
        let (task, export) = export(&json!({"name": "dfa", "machine": json!(moves).to_string(), "seed": 1}));
        let (table, batch) = (Table::new(export.parts()).unwrap(), task.batch::<i64>(0..3).unwrap());
        for (index, (tokens, labels)) in (0..).zip(batch.rows()) {
            prop_assert_eq!(row(&table, task.examples(), index), (tokens.to_vec(), labels.to_vec()));
        }
        filling.check(&table);
    }

    #[test]
    fn wrong_entries_cause_no_panic(bytes in prop::collection::vec(any::<u8>(), 0..400)) {
        check::table::any_table(&bytes);
    }
}
