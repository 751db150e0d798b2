/// One of two values that are both worked out. Behind a branch, the kernel would gather a task's fields lane by lane.
#[inline(always)]
pub(super) fn select<T>(condition: bool, yes: T, no: T) -> T {
    // A chip is better off with a branch that skips the other value.
    match cfg!(target_os = "none") {
        true if condition => yes,
        true => no,
        false => core::hint::select_unpredictable(condition, yes, no),
    }
}
