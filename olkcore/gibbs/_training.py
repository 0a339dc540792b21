"""Fitting a Gibbs model on batches, which may be learnt in any order and in parallel."""

import copy
from typing import TYPE_CHECKING, Any, Self

from olkcore._base.inputs import check_rows
from olkcore._base.training import NOTHING_TO_LEARN, MergeableTraining, Training
from olkcore.gibbs._features import check_random_state
from olkcore.gibbs._scale import Survey
from olkcore.gibbs._state import State

if TYPE_CHECKING:
    from olkcore.gibbs._model import GibbsModel


class FreshTraining(MergeableTraining):
    """Does what ``fit`` would, and changes the model only when the last pass is finished.

    The first pass surveys the rows. If the scale is declared, it learns them too.
    """

    model: "GibbsModel"

    def __init__(self, model: "GibbsModel") -> None:
        model._check_parameters()
        check_random_state(model.random_state)  # refuses a bad seed now, and not after a pass
        super().__init__(model, n_passes=2 if isinstance(model.scale, str) else 1)
        self.survey = Survey.empty(0)
        self._blank: GibbsModel | None = None  # once the columns are known
        self._state: State | None = None  # once the scale is known

    def expect_columns(self, X: Any) -> None:
        self._blank = self.model._with_columns(X)
        self.survey = Survey.empty(self._blank.n_features_in_)
        if self.n_passes == 1:
            self._state = self._blank._new_state(self.survey, self.model._new_targets())

    def learn(self, X: Any, y: Any, sample_weight: Any = None) -> None:
        targets = self.model._new_targets()
        batch = self.model._check_batch(check_rows(X, self._blank), y, sample_weight, targets)
        if self._blank is None:
            self.expect_columns(X)
        if self.passes_done:
            self._state = self._started.plus(batch)
            return
        survey = Survey.of(batch, targets.note(batch.y))
        if self._state is not None:
            self._state = self._state.plus(batch, survey.moments)
        self.survey = self.survey.joined(survey)

    def merged(self, other: Self) -> Self:
        both = copy.copy(self)
        if not self.passes_done:
            both.survey = self.survey.joined(other.survey)
        if self._state is not None:
            both._state = self._state.merged(other._started)
        return both

    def finish_pass(self) -> None:
        if self._blank is None or not self.survey.has_rows():
            raise ValueError(NOTHING_TO_LEARN)
        if self._state is None:
            self._state = self._blank._new_state(self.survey, self.model._new_targets())
        elif not self._state.counts.any():
            raise ValueError("The second pass brought no rows. Every pass must bring the same.")
        else:
            self._blank._review(self.survey, self._state, whole=True)
            self.model._hold(self._state, columns_of=self._blank)
        super().finish_pass()

    @property
    def _started(self) -> State:
        assert self._state is not None, "the scale is not yet known"
        return self._state


class ContinuedTraining(Training):
    """Adds each batch to a fitted model as it comes."""

    def __init__(self, model: "GibbsModel") -> None:
        model._check_structure()
        super().__init__(model, n_passes=1)

    def learn(self, X: Any, y: Any, sample_weight: Any = None) -> None:
        self.model.partial_fit(X, y, sample_weight=sample_weight)
