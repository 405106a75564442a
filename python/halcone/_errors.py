class Error(Exception):
    """The base of Halcone's exceptions."""


class InvalidInput(Error, ValueError):
    """A problem, option or vector that is not valid. The message names the offending part."""


class FileError(Error, OSError):
    """A file that cannot be read or written. The message names the file, any line, and the cause."""


class DeviceError(Error, RuntimeError):
    """No usable GPU, too little memory on it, or a fault that it reported."""
