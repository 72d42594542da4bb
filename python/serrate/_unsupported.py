"""Parts of Awkward Array's interface that serrate lacks, so that it can say so."""

from typing import NoReturn

NAMES = frozenset(
    {
        *("ArrayBuilder", "behavior", "broadcast_fields", "contents", "enforce_type", "forms"),
        *("from_categorical", "from_rdataframe", "imag", "index", "is_categorical"),
        *("merge_option_of_records", "metadata_from_parquet", "mixin_class", "numba"),
        *("real", "str", "strings_astype", "to_dataframe", "to_layout"),
        *("to_rdataframe", "transform", "types"),
    }
)
MEMBERS = frozenset({"attrs", "behavior", "layout", "named_axis"})


def refusal(what: str) -> AttributeError:
    """The error for one of them."""
    return AttributeError(
        f"serrate does not support {what} of Awkward Array; to_awkward converts an array"
    )


def missing_name(name: str) -> NoReturn:
    """Raises the error for a name that the package does not have."""
    if name in NAMES:
        raise refusal(f"the name {name!r}")
    raise AttributeError(f"module 'serrate' has no attribute {name!r}")
