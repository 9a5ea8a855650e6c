"""Tell a transient fault of the store, such as a dropped connection, from one that needs the user."""

import errno

from polylib.storage.store import UnavailableStoreError

# What a network file system or an object store gives while it is busy or away. Only Linux has EREMOTEIO.
_PASSING_CODES = {
    "EAGAIN", "EBUSY", "EHOSTDOWN", "EHOSTUNREACH", "EIO", "ENETDOWN", "ENETUNREACH", "EREMOTEIO", "ESTALE",
}  # fmt: skip
# By name, since botocore has classes of its own and need not be installed.
_PASSING_CLASSES = {"ConnectionError", "HTTPClientError", "TimeoutError"}


def may_pass(error: BaseException) -> bool:
    """False for a full disk, a missing permission and any mistake in the input."""
    if isinstance(error, UnavailableStoreError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, OSError) and errno.errorcode.get(error.errno or 0) in _PASSING_CODES:
        return True
    return any(kind.__name__ in _PASSING_CLASSES for kind in type(error).__mro__)
