"""The errors of distributed/Types.h, which the extension raises by these names."""


class DistError(RuntimeError):
    """Something went wrong between processes."""


class DistBackendError(DistError):
    """A collective failed, and its group can be used no more."""


class DistStoreError(DistError):
    """A store did not have a key in time, or cannot be read."""


class DistNetworkError(DistError):
    """A store's server, or another rank, cannot be reached."""
