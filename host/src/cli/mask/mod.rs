mod files;
mod job;

use std::path::PathBuf;

use seqmill_core::mask::{Clipping, CodecMasking, Fraction, PhoneKind, SpanMasking, WordMasking};

use super::rows::{Source, Target};
use crate::Result;
use crate::mask::{Operation, parse_fraction};

/// Clip or mask speech tokens.
///
/// Each example has its own draws, from the seed, the epoch, its index and its true length.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Keep a random window of each example.
    ///
    /// Example: seqmill mask clip codes.jsonl --length 150 --seed 0 -o prompts.jsonl
    Clip {
        /// The frames to keep; a shorter example is kept whole
        #[arg(long, value_name = "T")]
        length: u32,
        /// Start on a multiple of this many frames
        #[arg(long, value_name = "N", default_value_t = 1)]
        factor: u32,
        /// What pads a short clip, when --lengths says that the input is padded
        #[arg(long, value_name = "ID", default_value_t = 0, allow_negative_numbers = true)]
        pad_id: i64,
        #[command(flatten)]
        data: Data,
    },
    /// Mask whole words, found in a Kaldi phone alignment.
    ///
    /// Example: seqmill mask words codes.jsonl --phones phones.txt --alignments ali.txt --frame-ratio 1/2 --mask-id 3072
    Words {
        #[command(flatten)]
        id: MaskId,
        #[command(flatten)]
        alignments: Alignments,
        /// Codec frames per alignment frame, such as 1/2 for a 50 Hz codec and 10 ms frames
        #[arg(long, value_name = "P/Q", value_parser = parse_fraction)]
        frame_ratio: Fraction,
        /// The fewest words to mask
        #[arg(long, value_name = "N", default_value_t = 1)]
        min_words: u32,
        /// The most words to mask
        #[arg(long, value_name = "N", default_value_t = 2)]
        max_words: u32,
        /// Mask all words of an utterance that has at most this many
        #[arg(long, value_name = "N", default_value_t = 2)]
        take_all_up_to: u32,
        #[command(flatten)]
        data: Data,
    },
    /// Mask time spans, and perhaps one codebook.
    ///
    /// Example: seqmill mask specaug codes.npy --mask-id 3072 --seed 0 -o masked.npy
    Specaug {
        #[command(flatten)]
        id: MaskId,
        /// The number of time masks
        #[arg(long, value_name = "N", default_value_t = 5)]
        time_masks: u32,
        /// The widest time mask, as a share of the frames
        #[arg(long, value_name = "SHARE", default_value = "0.05", value_parser = parse_fraction)]
        max_width: Fraction,
        /// The chance of masking one whole codebook
        #[arg(long, value_name = "P", default_value = "0", value_parser = parse_fraction)]
        codebook_chance: Fraction,
        #[command(flatten)]
        data: Data,
    },
    /// Mask a target fraction of the frames in spans, as in wav2vec 2.0.
    ///
    /// Example: seqmill mask spans units.parquet --mask-id 500 --fraction 0.5 --seed 0 -o masked.parquet
    Spans {
        #[command(flatten)]
        id: MaskId,
        /// The share of the frames to mask
        #[arg(long, value_name = "SHARE", default_value = "0.5", value_parser = parse_fraction)]
        fraction: Fraction,
        /// The frames in a span
        #[arg(long, value_name = "T", default_value_t = 10)]
        span_length: u32,
        /// The fewest spans in an example
        #[arg(long, value_name = "N", default_value_t = 0)]
        min_spans: u32,
        /// Let spans overlap as in the paper, so that less than the fraction is masked
        #[arg(long)]
        overlap: bool,
        #[command(flatten)]
        data: Data,
    },
}

#[derive(clap::Args)]
struct MaskId {
    /// The token that replaces masked ones
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    mask_id: i64,
}

#[derive(clap::Args)]
struct Alignments {
    /// Kaldi's phones.txt, or one phone name a line
    #[arg(long, value_name = "FILE")]
    phones: PathBuf,
    /// The text output of ali-to-phones, with --per-frame or --write-lengths
    #[arg(long, value_name = "FILE")]
    alignments: PathBuf,
    /// The column with each row's utterance id [default: id, utt_id, utt or key; without one, rows and alignments pair up in order]
    #[arg(long, value_name = "COLUMN")]
    key: Option<String>,
    /// The phones that are pauses
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_values = PhoneKind::DEFAULT_PAUSES)]
    pauses: Vec<String>,
    /// Treat phone names that the table lacks as <UNK>
    #[arg(long)]
    allow_unknown: bool,
}

#[derive(clap::Args)]
#[command(mut_arg("input", |input| input.help("A .npy array, JSON Lines, CSV or Parquet [default: standard input]")))]
#[command(mut_arg("output", |output| output.help("The file to write, which may be a .npy array [default: standard output]")))]
struct Data {
    #[command(flatten)]
    source: Source,
    /// The column of tokens [default: codes, tokens or input_ids]
    #[arg(long, value_name = "COLUMN")]
    column: Option<String>,
    /// The axes: b for examples, t for frames, d for codebooks [default: btd]
    #[arg(long, value_name = "AXES", ignore_case = true, value_parser = ["btd", "bdt", "bt", "td", "dt", "t"])]
    layout: Option<String>,
    /// The tokens in a frame, where an example is one flat list [default: 1]
    #[arg(long, value_name = "D", value_parser = clap::value_parser!(u32).range(1..))]
    codebooks: Option<u32>,
    /// The true lengths of padded examples, in frames: a column, or for a .npy array a .npy file
    #[arg(long, value_name = "COLUMN|FILE")]
    lengths: Option<String>,
    /// The seed [default: a random one, which is reported]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// The pass over the data; each has its own masks
    #[arg(long, value_name = "E", default_value_t = 0)]
    epoch: u32,
    /// The index of the first example
    #[arg(long, value_name = "I", default_value_t = 0)]
    start: u64,
    /// The column with each example's index, in place of its position
    #[arg(long, value_name = "COLUMN", conflicts_with = "start")]
    indices: Option<String>,
    /// Write the result to this column, and keep the original
    #[arg(long, value_name = "COLUMN")]
    output_column: Option<String>,
    /// Also write the spans, as pairs of a first frame and one past the last
    #[arg(long, value_name = "COLUMN")]
    spans_column: Option<String>,
    #[command(flatten)]
    target: Target,
}

impl Args {
    pub fn run(self) -> Result<()> {
        match self.command {
            Command::Clip { length, factor, pad_id, data } => {
                job::run(Operation::Clip(Clipping { length, factor }), pad_id, None, &data)
            }
            Command::Words { id, alignments, frame_ratio, min_words, max_words, take_all_up_to, data } => {
                let masking = WordMasking { min_words, max_words, take_all_up_to, frame_ratio };
                job::run(Operation::Words(masking), id.mask_id, Some(alignments), &data)
            }
            Command::Specaug { id, time_masks, max_width, codebook_chance, data } => job::run(
                Operation::Codec(CodecMasking { time_masks, max_width, codebook_chance }),
                id.mask_id,
                None,
                &data,
            ),
            Command::Spans { id, fraction, span_length, min_spans, overlap, data } => {
                let masking = SpanMasking { fraction, span_length, min_spans, overlap };
                job::run(Operation::Spans(masking), id.mask_id, None, &data)
            }
        }
    }
}
