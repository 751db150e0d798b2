//! The file formats: [`rows`] for JSON Lines, CSV and Parquet, and [`npy`] for NumPy's arrays.

pub mod npy;
pub(crate) mod pages;
pub mod rows;

use std::sync::mpsc::{SendError, sync_channel};
use std::thread::{Builder, Scope};

use arrow_array::{Array, ArrayRef, make_array, new_empty_array};
use arrow_buffer::Buffer;
use arrow_schema::DataType;

use crate::Result;

/// The same items, which a thread of `scope` makes while the caller uses the ones before.
///
/// If no thread can start, the caller makes them. If it panics they end early, so finish an output only
/// after the scope.
pub(crate) fn ahead<'scope, I: Iterator<Item: Send> + Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    items: I,
) -> Box<dyn Iterator<Item = I::Item> + Send + 'scope> {
    let ((assign, assigned), (hand_over, made)) = (sync_channel::<I>(1), sync_channel(2));
    let make = move || assigned.recv().is_ok_and(|mut items| items.all(|item| hand_over.send(item).is_ok()));
    Builder::new().spawn_scoped(scope, make).ok();
    match assign.send(items) {
        Ok(()) => Box::new(made.into_iter()),
        Err(SendError(items)) => Box::new(items),
    }
}

/// The bytes in a number of this type.
pub(crate) fn width(number: &DataType) -> usize {
    number.primitive_width().expect("numbers have a width")
}

/// The numbers that `bytes` holds in the machine's byte order.
pub(crate) fn numbers(data_type: &DataType, bytes: Vec<u8>) -> Result<ArrayRef> {
    let array = new_empty_array(data_type).to_data().into_builder().len(bytes.len() / width(data_type));
    Ok(make_array(array.buffers(vec![Buffer::from_vec(bytes)]).align_buffers(true).build()?))
}

/// The bytes of an array of numbers, in the machine's byte order.
pub(crate) fn bytes_of(numbers: &dyn Array) -> Buffer {
    numbers.to_data().buffers()[0].clone()
}

/// Changes numbers between the machine's byte order and that of a file.
pub(crate) fn swap_bytes(bytes: &mut [u8], data_type: &DataType, big_endian_file: bool) {
    if big_endian_file != cfg!(target_endian = "big") {
        bytes.chunks_exact_mut(width(data_type)).for_each(<[u8]>::reverse);
    }
}
