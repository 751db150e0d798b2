//! Views of labelled sets, and weighted draws from them.
