"""A report card's figures, as the window and the command line both word them."""

from imagehash_app.library.models.report_card import JUDGED_RESULTS, Score

COLUMNS = ("Method", f"Precision@{JUDGED_RESULTS}", "Bits", "Training", "Index")
ESTIMATES = "Training time is an estimate for the whole library. Index is the size of its codes."


def cells(score: Score) -> tuple[str, ...]:
    """One for each of ``COLUMNS``."""
    return (
        score.name,
        f"{score.precision:.1f}%",
        f"{score.bits:,}" if score.model else "–",
        _duration(score.train_seconds) if score.model else "–",
        _size(score.index_bytes),
    )


def _duration(seconds: float) -> str:
    if seconds >= 90:
        return f"{seconds / 60:,.0f} min"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{max(seconds, 0.1):.1f} s"


def _size(count: int) -> str:
    unit, name = next(
        (pair for pair in ((10**9, "GB"), (10**6, "MB")) if count >= pair[0]), (1000, "kB")
    )
    return f"{count / unit:.{0 if count >= 10 * unit else 1}f} {name}"
