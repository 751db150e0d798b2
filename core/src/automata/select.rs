/// One of two values. A host works out both: behind a branch, the kernel would gather a task's fields lane by lane.
#[inline(always)]
pub(super) fn select<T>(condition: bool, yes: impl FnOnce() -> T, no: impl FnOnce() -> T) -> T {
    match cfg!(target_os = "none") {
        true if condition => yes(),
        true => no(),
        false => core::hint::select_unpredictable(condition, yes(), no()),
    }
}
