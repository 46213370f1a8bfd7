import time
from collections.abc import Callable

# Generous, since it is only ever spent on a failure, and sanitizers on a busy machine are slow.
PATIENCE = 60.0


def wait_until[T](
    condition: Callable[[], T | None],
    what: str | Callable[[], str] = "the condition",
    timeout: float = PATIENCE,
) -> T:
    """Return the condition's first true result. `what` words the failure, and may be a function."""
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    pause = 0.005
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:g} s for {what() if callable(what) else what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
    return result
