//! Pictures as SVG. They hold numbers and our own words, never a user's text.

mod automaton;
mod layout;
mod plot;

use std::io::Write;
use std::path::Path;

pub use automaton::draw_automaton;
pub use plot::plot_score;

use crate::error::bail;
use crate::{Output, Result};

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [&str; 6] = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"];
const INK: &str = "#222222";

/// The text of an SVG file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Svg(pub String);

impl Svg {
    fn new([left, top, width, height]: [f64; 4], body: &str) -> Self {
        Self(format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{width:.0}' height='{height:.0}' \
             viewBox='{left:.0} {top:.0} {width:.0} {height:.0}' font-family='Helvetica, Arial, sans-serif' \
             font-size='14' text-anchor='middle' fill='{INK}'>\n\
             <rect x='{left:.0}' y='{top:.0}' width='{width:.0}' height='{height:.0}' fill='white'/>\n{body}</svg>\n"
        ))
    }

    /// Writes it to a file, whose name must not promise another format.
    pub fn save(&self, path: &Path) -> Result<()> {
        if path.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("svg")) {
            bail!("{}: pictures are SVG, so the name must end in .svg", path.display());
        }
        let mut output = Output::create(Some(path))?;
        output.write_all(self.0.as_bytes())?;
        output.finish()
    }
}

/// Text that is centred on a point, unless the attributes say otherwise.
fn text(x: f64, y: f64, attributes: &str, content: impl std::fmt::Display) -> String {
    format!("<text x='{x:.1}' y='{y:.1}' dy='0.35em' {attributes}>{content}</text>\n")
}
