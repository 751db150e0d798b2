"""What the benchmarks share."""

import time
from collections.abc import Callable, Iterable, Sequence


def best_seconds(run: Callable[[], object], seconds: float = 0.2, calls: int = 1) -> float:
    """The shortest time of a call, after a warm-up, over `seconds` and at least three tries of `calls` each."""
    run()
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(times) < 3 or time.perf_counter() < deadline:
        start = time.perf_counter()
        for _ in range(calls):
            run()
        times.append(time.perf_counter() - start)
    return min(times) / calls


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints Markdown, a row at a time as each is measured."""
    print("", f"| {' | '.join(header)} |", "|---" * len(header) + "|", sep="\n")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
