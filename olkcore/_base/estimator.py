"""What every estimator shares: how its state changes, and what of it is saved."""

from typing import Any, Self

from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from olkcore._base.inputs import column_attributes

#: Attributes under the keys that they have in a model file.
Saved = dict[str, Any]


class Estimator(BaseEstimator):
    """An estimator that changes in one step, and says what it saves.

    Public attributes are saved under their own names, which are promised anyway. Private state
    is saved only as :meth:`_save` says, so it can be renamed without touching the file format.
    """

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _commit(self, *, columns_of: Any = None, **attributes: Any) -> Self:
        """Assign attributes in one step, so that Ctrl-C cannot leave a mixture of two states.

        With ``columns_of``, which is a table or another estimator, the number and the names of
        its columns replace those remembered.
        """
        state = vars(self) | attributes
        if columns_of is not None:
            state.pop("feature_names_in_", None)
            state |= _columns(columns_of)
        self.__dict__ = state
        return self

    def _save(self) -> Saved:
        """Return the private state of a fitted model. The keys are part of the file format."""
        raise NotImplementedError

    def _restore(self, saved: Saved) -> None:
        """Take back what :meth:`_save` returned. The public attributes are already set."""
        raise NotImplementedError

    def _check_state(self) -> None:
        """Raise ValueError if what was restored disagrees: compiled loops check no bounds."""
        raise NotImplementedError


def saved_state(model: Estimator) -> Saved:
    """Return all that a file must hold of a model."""
    saved = {key: value for key, value in vars(model).items() if _is_public(key)}
    if _was_fitted(model.__dict__):
        saved |= model._save()
    return saved


def restore_state(model: Estimator, saved: Saved) -> None:
    """Give a new model what :func:`saved_state` returned."""
    model.__dict__.update({key: value for key, value in saved.items() if _is_public(key)})
    if _was_fitted(saved) or not all(map(_is_public, saved)):
        model._restore(saved)
        model._check_state()


def copy_state(model: Estimator, source: Estimator) -> None:
    """Give a model, in one step, the attributes of a copy that was fitted elsewhere."""
    model._commit(columns_of=source, **vars(source))


def _columns(source: Any) -> Saved:
    if not isinstance(source, Estimator):
        return column_attributes(source)
    known = vars(source)
    return {key: known[key] for key in ("n_features_in_", "feature_names_in_") if key in known}


def _is_public(key: str) -> bool:
    return not key.startswith("_") or key == "_sklearn_output_config"  # which set_output writes


def _was_fitted(attributes: Saved) -> bool:
    return "n_features_in_" in attributes or "n_models_" in attributes
