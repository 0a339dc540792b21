"""The group of commands. Whatever happens, the user gets a sentence and no traceback."""

import functools
import warnings
from importlib import import_module
from typing import Any

import click

from olkcore import __version__
from olkcore.cli import console

#: Each is in the module of its name, which is imported only when it is needed.
COMMANDS = {
    "evaluate": "Measure a model's error on a file.",
    "fit": "Learn a file and save the model.",
    "predict": "Predict each row of a file, as CSV.",
    "forget": "Remove rows from a saved gibbs model.",
    "suspects": "List the rows most likely to be mislabelled.",
    "info": "Describe a saved model.",
}


class Program(click.Group):
    def main(self, args: Any = None, *more: Any, **options: Any) -> Any:
        if args is None:  # the process is ours
            console.take_over()
        options["windows_expand_args"] = False  # or --missing "*" would become names of files
        return super().main(args, *more, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return vars(import_module(f"olkcore.cli.{name}"))[name] if name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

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


@click.group(cls=Program, context_settings={"help_option_names": ["-h", "--help"]})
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
