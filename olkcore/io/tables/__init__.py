"""Reading a CSV, TSV or LIBSVM file, or a data frame, into features and labels."""

from typing import TYPE_CHECKING

from olkcore._base.lazy import lazy_names

if TYPE_CHECKING:
    from olkcore.io.tables.account import TableError as TableError
    from olkcore.io.tables.encoding import Encoding as Encoding
    from olkcore.io.tables.opening import open_table as open_table
    from olkcore.io.tables.reader import Batch as Batch  # these two only annotate
    from olkcore.io.tables.reader import Reader as Reader
    from olkcore.io.tables.table import read_table as read_table

_HOMES = {
    "read_table": "table",
    "open_table": "opening",
    "Encoding": "encoding",
    "TableError": "account",
}
__all__ = list(_HOMES)
__getattr__, __dir__ = lazy_names(__name__, _HOMES)
