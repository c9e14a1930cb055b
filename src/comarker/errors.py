"""The one exception that callers need to catch."""

import errno

from comarker.wording import Message, joined

_SYSTEM_CAUSES = {
    errno.ENOENT: Message("No such file or directory"),
    errno.EACCES: Message("Permission denied"),
    errno.EPERM: Message("Permission denied"),
    errno.EISDIR: Message("Is a directory"),
    errno.ENOTDIR: Message("Not a directory"),
    errno.ENOSPC: Message("No space left on device"),
    errno.EFBIG: Message("File too large"),
    errno.EROFS: Message("Read-only file system"),
    errno.ENAMETOOLONG: Message("File name too long"),
    errno.EMFILE: Message("Too many open files"),
    errno.EADDRINUSE: Message("Address already in use"),
    errno.EIO: Message("Input/output error"),
}


class ComarkerError(Exception):
    """Something that the user can put right, in one line.

    `message` gives the place and the cause, and is true in every front end: it names no option and no cell to clear.
    `hint` is the remedy for someone who works with files and options, and the app leaves it out. Both can be
    translated. `setting` is the keyword argument that the error concerns, such as `scale` or `columns.mark`.
    """

    def __init__(self, message: str, hint: str = "", setting: str = "") -> None:
        super().__init__(message, hint, setting)
        self.message, self.hint, self.setting = message, hint, setting

    @property
    def line(self) -> str:
        return joined([self.message, self.hint]) if self.hint else self.message

    def __str__(self) -> str:
        return self.line


def cause_of(error: BaseException) -> str:
    """What an exception says, still able to be translated if it was raised with a Message."""
    if isinstance(error, OSError) and error.errno:
        return _SYSTEM_CAUSES.get(error.errno) or error.strerror or str(error)
    return error.args[0] if error.args and isinstance(error.args[0], str) else str(error)


def unloadable(error: ImportError) -> ComarkerError:
    """On Windows this is nearly always for want of the Visual C++ runtime, which ONNX Runtime does not bring."""
    remedy = Message("Install Comarker again.")
    if (cause := " ".join(str(error).split()).rstrip(".。")).startswith("DLL load failed"):
        remedy = Message(
            "Install Microsoft's Visual C++ runtime from {address}, or start Comarker with Comarker.bat, which brings its own.",
            address="https://aka.ms/vs/17/release/vc_redist.x64.exe",
        )
    return ComarkerError(
        Message("A library that Comarker needs does not load: {cause}. {remedy}", cause=cause, remedy=remedy)
    )
