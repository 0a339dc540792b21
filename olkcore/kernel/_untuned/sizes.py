"""How much the learner keeps, and how often it learns."""

from typing import NamedTuple


def floor_power(number: float) -> int:
    """Round down to a power of two, at least 1."""
    return 1 << max(0, int(number).bit_length() - 1)


class Sizes(NamedTuple):
    """The sizes that follow from the estimator's parameters."""

    n_components: int
    half_life: float | None = None

    @property
    def largest_block(self) -> int:
        """Four rows for each landmark, rounded up to a power of two."""
        return max(256, floor_power(8 * self.n_components - 1))

    @property
    def sample(self) -> int:
        """The rows kept. Those older than a few half-lives would weigh too little to matter."""
        size = 2 * self.largest_block
        if self.half_life is None:
            return size
        return min(size, max(512, floor_power(4 * self.half_life)))

    def block(self, n_rows: int) -> int:
        """Return the rows between solves: an eighth of those remembered, or at first a quarter."""
        remembered = self._remembered(n_rows)
        size = max(remembered // 8, min(remembered // 4, 64))
        return min(floor_power(size), self.largest_block)

    def landmarks(self, n_rows: int) -> int:
        """Return the scaled expert's landmarks, which grow in number with the rows remembered."""
        share = self._remembered(n_rows) / (4 * self.largest_block)
        return min(self.n_components, max(128, int(share * self.n_components)))

    def _remembered(self, n_rows: int) -> int:
        if self.half_life is None:
            return n_rows
        return min(n_rows, max(64, int(2 * self.half_life)))
