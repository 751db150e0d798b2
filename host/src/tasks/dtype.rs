use std::fmt;
use std::str::FromStr;

use seqmill_core::automata::Element;
use seqmill_core::batch::Rows;

use crate::error::bail;
use crate::{Error, Result};

/// The integer types that a batch can have, by their NumPy names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dtype {
    /// `u8`
    Uint8,
    /// `u16`
    Uint16,
    /// `i32`
    Int32,
    /// `i64`
    Int64,
}

/// Evaluates an expression with a name bound to the Rust type of a [`Dtype`].
#[macro_export]
#[doc(hidden)]
macro_rules! with_dtype {
    ($dtype:expr, $T:ident => $body:expr) => {
        match $dtype {
            $crate::tasks::Dtype::Uint8 => {
                type $T = u8;
                $body
            }
            $crate::tasks::Dtype::Uint16 => {
                type $T = u16;
                $body
            }
            $crate::tasks::Dtype::Int32 => {
                type $T = i32;
                $body
            }
            $crate::tasks::Dtype::Int64 => {
                type $T = i64;
                $body
            }
        }
    };
}

impl Dtype {
    /// From the smallest to the largest.
    pub const ALL: [Self; 4] = [Self::Uint8, Self::Uint16, Self::Int32, Self::Int64];

    /// Its NumPy name.
    pub fn name(self) -> &'static str {
        ["uint8", "uint16", "int32", "int64"][self as usize]
    }

    pub(crate) fn holds(self, n_tokens: u32, n_labels: u32) -> bool {
        with_dtype!(self, T => T::holds(n_tokens, n_labels))
    }
}

impl FromStr for Dtype {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match name {
            "uint8" | "u8" => Self::Uint8,
            "uint16" | "u16" => Self::Uint16,
            "int32" | "i32" => Self::Int32,
            "int64" | "i64" => Self::Int64,
            _ => bail!("dtype must be one of uint8, uint16, int32, int64, not {name}"),
        })
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// The Rust type of a [`Dtype`].
pub trait Id: Element + bytemuck::Pod + Default + Into<i64> + fmt::Debug {
    /// Its name at run time.
    const DTYPE: Dtype;

    #[doc(hidden)]
    fn erase(rows: Rows<Self>) -> AnyRows;
}

/// Rows of any dtype, for a method that cannot be generic.
pub enum AnyRows<'a> {
    Uint8(Rows<'a, u8>),
    Uint16(Rows<'a, u16>),
    Int32(Rows<'a, i32>),
    Int64(Rows<'a, i64>),
}

/// Evaluates an expression with a variable of type [`AnyRows`] replaced by the rows that it holds.
macro_rules! with_rows {
    ($rows:ident => $body:expr) => {
        match $rows {
            AnyRows::Uint8($rows) => $body,
            AnyRows::Uint16($rows) => $body,
            AnyRows::Int32($rows) => $body,
            AnyRows::Int64($rows) => $body,
        }
    };
}
pub(super) use with_rows;

macro_rules! ids {
    ($($type:ty: $dtype:ident),*) => {$(
        impl Id for $type {
            const DTYPE: Dtype = Dtype::$dtype;

            fn erase(rows: Rows<Self>) -> AnyRows {
                AnyRows::$dtype(rows)
            }
        }
    )*};
}

ids!(u8: Uint8, u16: Uint16, i32: Int32, i64: Int64);
