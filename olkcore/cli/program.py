"""The group of commands. Whatever happens, the user gets a sentence and no traceback."""

import functools
import warnings
from typing import Any

import click

from olkcore import __version__
from olkcore.cli import console, evaluate, fit, forget, info, predict, suspects

_ALL = [evaluate.evaluate, fit.fit, predict.predict, forget.forget, suspects.suspects, info.info]


class Program(click.Group):
    def main(self, args: Any = None, *more: Any, **options: Any) -> Any:
        if args is None:  # the process is ours
            console.take_over()
        options["windows_expand_args"] = False  # or --missing "*" would become names of files
        return super().main(args, *more, **options)

    def invoke(self, ctx: click.Context) -> Any:
        warn_once = functools.cache(console.warn)
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: warn_once(str(message))
                return super().invoke(ctx)
        except KeyboardInterrupt:
            console.say("\nInterrupted.")
            ctx.exit(console.INTERRUPTED)
        except BrokenPipeError:
            ctx.exit(console.PIPE_CLOSED)
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            message = f"{place}{error.strerror}." if error.strerror else str(error)
            raise click.ClickException(message) from error
        except (ValueError, ImportError, MemoryError) as error:
            raise click.ClickException(str(error) or "The machine is out of memory.") from error


@click.group(cls=Program, commands=_ALL, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="olk")
def main() -> None:
    """Learn from a table, predict with the model, and make it forget.

    DATA is a CSV, TSV or LIBSVM file, compressed or not, or - for standard input. Or name a
    bundled set: breast_cancer, diabetes, digits, wine and, with river installed, bananas,
    phishing, segments, shuttle.

    \b
      olk evaluate breast_cancer
      olk fit customers.csv --target churned -o churn.olk
      olk predict churn.olk new.csv

    Results go to standard output, and an account of how the file was read to standard error.
    """
