"""When Nyström features stand in for the kernel matrix, unless the user has chosen."""

#: Up to this many rows the kernel matrix is held in full, in 200 MB at most.
EXACT_ROWS = 5000
N_LANDMARKS = 300


def landmarks_for(n_rows: int) -> int | None:
    """Return the robust SVM's ``n_components`` for this many rows. None means the exact kernel.

    Examples
    --------
    >>> landmarks_for(5000), landmarks_for(5001)
    (None, 300)
    """
    return N_LANDMARKS if n_rows > EXACT_ROWS else None
