//! Hides a task's type. Only its constructor names its code, so the linker drops the other tasks.

use core::mem::MaybeUninit;

use seqmill_core::automata::{self, Automaton, Element, Labeller, Step, Steps};

use crate::boundary::*;
use crate::source::Generator;
use crate::steps::seqmill_steps_room;

// Storage is never zeroed, which would link `memset`.
type StepsStorage = MaybeUninit<seqmill_steps_room>;
type LabellerStorage = MaybeUninit<[u64; 6]>;
pub type Fill<T> = unsafe fn(&mut StepsStorage, &mut [T], &mut [T], &mut usize) -> Result;
pub type Label<T> = unsafe fn(&seqmill_task, &[T], &mut [T]) -> Result;

/// A task, which its constructor fills in. It must stay in place while steps or labellers use it.
#[repr(C)]
pub struct seqmill_task {
    pub(crate) code: Option<&'static seqmill_code>,
    pub(crate) storage: [MaybeUninit<u64>; 17],
}

/// The sizes of a task's examples.
#[repr(C)]
pub struct seqmill_sizes {
    /// The largest token plus one.
    pub n_tokens: u32,
    /// The largest label plus one.
    pub n_labels: u32,
    /// The tokens in an example. For three tasks this differs from its nominal length.
    pub row_length: u32,
}

/// The functions of one task.
pub struct seqmill_code {
    pub(crate) sizes: unsafe fn(&seqmill_task, u32) -> seqmill_sizes,
    pub(crate) open: unsafe fn(&seqmill_task, &mut StepsStorage, Generator, u32, u32),
    pub(crate) next: unsafe fn(&mut StepsStorage) -> Option<Step>,
    pub(crate) fill: Fill<u8>,
    pub(crate) start: unsafe fn(&seqmill_task, &mut LabellerStorage),
    pub(crate) feed: unsafe fn(&mut LabellerStorage, u32) -> Option<u32>,
    /// Empty on a chip, where even a null pointer would cost flash.
    pub(crate) hosted: [Hosted; cfg!(not(target_os = "none")) as usize],
}

/// The loops that a chip has no flash for. It calls `next` or `feed` for each token instead.
#[derive(Clone, Copy)]
pub struct Hosted {
    pub fill_u16: Fill<u16>,
    pub fill_u32: Fill<u32>,
    pub label_u8: Label<u8>,
    pub label_u16: Label<u16>,
    pub label_u32: Label<u32>,
}

impl seqmill_task {
    unsafe fn automaton<A>(&self) -> &'static A {
        &*place::<A, _>(&self.storage)
    }

    #[inline(always)]
    pub(crate) fn code(&self) -> Result<&'static seqmill_code> {
        self.code.ok_or(SEQMILL_NOT_OPEN)
    }
}

/// Stores the automaton that `build` makes. After a failure the task is not open.
#[inline(always)]
pub unsafe fn construct<A: Automaton + 'static>(
    task: *mut seqmill_task,
    build: impl FnOnce() -> Result<A>,
) -> seqmill_status {
    status(|| {
        let task = one_mut(task)?;
        task.code = None;
        place::<A, _>(&raw mut task.storage).write(build()?);
        task.code = Some(const { &code::<A>() });
        Ok(())
    })
}

const fn code<A: Automaton + 'static>() -> seqmill_code {
    unsafe {
        seqmill_code {
            sizes: |task, length| {
                let automaton = task.automaton::<A>();
                let (n_tokens, n_labels) = (automaton.n_tokens(), automaton.n_labels());
                seqmill_sizes { n_tokens, n_labels, row_length: automaton.row_length(length) }
            },
            open: |task, storage, generator, length, configured| {
                steps::<A>(storage).write(Steps::of_length(task.automaton(), length, configured, generator));
            },
            next: |storage| (*steps::<A>(storage)).next(),
            fill: fill::<A, _>,
            start: |task, storage| labeller::<A>(storage).write(Labeller::new(task.automaton())),
            feed: |storage, token| (*labeller::<A>(storage)).feed(token).ok(),
            hosted: [Hosted {
                fill_u16: fill::<A, _>,
                fill_u32: fill::<A, _>,
                label_u8: label::<A, _>,
                label_u16: label::<A, _>,
                label_u32: label::<A, _>,
            }; _],
        }
    }
}

unsafe fn fill<A: Automaton + 'static, T: Element>(
    storage: &mut StepsStorage,
    tokens: &mut [T],
    labels: &mut [T],
    length: &mut usize,
) -> Result {
    Ok((*steps::<A>(storage)).fill(tokens, labels).map(|count| *length = count)?)
}

unsafe fn label<A: Automaton + 'static, T: Element>(
    task: &seqmill_task,
    tokens: &[T],
    labels: &mut [T],
) -> Result {
    Ok(automata::label(task.automaton::<A>(), tokens, labels)?)
}

fn steps<A: Automaton>(storage: *mut StepsStorage) -> *mut Steps<'static, A, Generator> {
    place(storage)
}

fn labeller<A: Automaton>(storage: *mut LabellerStorage) -> *mut Labeller<'static, A> {
    place(storage)
}

/// Tells the sizes of a task's examples of nominal `length`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_task_sizes(
    task: *const seqmill_task,
    length: u32,
    sizes: *mut seqmill_sizes,
) -> seqmill_status {
    status(|| {
        let task = one(task)?;
        *one_mut(sizes)? = (task.code()?.sizes)(task, length);
        Ok(())
    })
}
