"""Standard output, standard error and Ctrl-C."""

import contextlib
import errno
import io
import os
import signal
import sys
from typing import Any, NoReturn

import click

from olkcore._base.files import remove_temporary_files

INTERRUPTED = 130  # what a shell reports for SIGINT
PIPE_CLOSED = 141  # and for SIGPIPE


def show(result: str | bytes) -> None:
    """Write to standard output."""
    try:
        click.echo(result, nl=False)
    except OSError as error:
        if sys.stdout is sys.__stdout__:  # or what is left would fail again on leaving
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        if error.errno == errno.EINVAL:  # as Windows reports a closed pipe
            raise BrokenPipeError from error
        raise


def say(message: str) -> None:
    """Write a line of the account to standard error. The work goes on if nobody is listening."""
    with contextlib.suppress(OSError):
        click.echo(message, err=True)


def warn(message: str) -> None:
    say(f"Warning: {message}")


def take_over() -> None:
    """Prepare a process that runs nothing but the command."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _stop)
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows it may lack most letters
        sys.stdout.reconfigure(errors="backslashreplace")


def _stop(*_: Any) -> NoReturn:
    """Leave at once. An exception would surface as a traceback from inside the compiler."""
    remove_temporary_files()
    os.write(2, b"\nInterrupted.\n")
    os._exit(INTERRUPTED)


def ignore_interrupts() -> None:
    """Finish whatever happens, so that "Interrupted." always means that no file has changed."""
    with contextlib.suppress(ValueError):  # only the main thread hears Ctrl-C
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        if handler is not _stop:  # the process is a caller's
            root = click.get_current_context().find_root()
            root.call_on_close(lambda: signal.signal(signal.SIGINT, handler))
