"""Noticing rows that are sorted by label: one rule for the library and the command."""

import warnings
from collections.abc import Collection

import numpy as np

from olkcore._base.checks import Array

#: Fewer rows than this may be in order by chance.
FEWEST_ROWS = 30
#: Labels are grouped if shuffling would make them change this many times as often.
GROUPED = 20

SORTED_ROWS = (
    "The rows are sorted or grouped by label. A learner that takes them in order follows "
    "the latest class, and its progressive error misleads."
)


class SortedLabelsWarning(UserWarning):
    """The rows given to an online learner are sorted or grouped by label.

    It takes 30 rows or more, in which each class forms one run, or in which the label changes
    less than a twentieth as often as it would after shuffling. Shuffle the rows, unless they
    really arrive in that order.
    """


def looks_sorted(class_counts: Collection[int], n_changes: int) -> bool:
    """Tell whether the label changes far less often than it would in shuffled rows.

    ``n_changes`` counts the rows whose label differs from that of the row before.

    >>> looks_sorted([50, 50], n_changes=1), looks_sorted([50, 50], n_changes=12)
    (True, False)
    """
    n_rows = sum(class_counts)
    n_classes = len(class_counts)
    if n_classes < 2 or n_rows < FEWEST_ROWS:
        return False
    expected = n_rows - sum(count**2 for count in class_counts) / n_rows
    has_one_run_each = n_changes < n_classes
    if has_one_run_each and expected >= 3 * n_classes:
        return True
    return GROUPED * n_changes < expected


def warn_if_sorted(codes: Array, n_classes: int, stacklevel: int) -> None:
    """Warn if rows with these class indices look sorted. ``stacklevel`` counts from the caller."""
    n_changes = int(np.count_nonzero(codes[1:] != codes[:-1]))
    if n_changes >= max(n_classes, len(codes) / GROUPED):  # too many, whatever the counts
        return
    counts = np.bincount(codes)
    if looks_sorted(counts[counts > 0].tolist(), n_changes):
        warnings.warn(
            f"{SORTED_ROWS} Shuffle them with sklearn.utils.shuffle. If they really arrive in "
            "this order, filter out olkcore.SortedLabelsWarning.",
            SortedLabelsWarning,
            stacklevel=stacklevel + 1,
        )
