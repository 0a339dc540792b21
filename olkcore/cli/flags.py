"""The arguments and options that several commands share."""

import os

from click import Argument, Choice, IntRange, Option

from olkcore.cli.recipes import RECIPES

PATH = os.path.expanduser  # which the shells of Windows leave undone

data = Argument(["data"], type=PATH)
saved = Argument(["saved"], type=PATH, metavar="MODEL")
target = Option(
    ["--target"],
    metavar="COLUMN",
    help="The column of labels, by name or by position from 1.  [default: the last]",
)
seed = Option(
    ["--seed"],
    type=IntRange(0, 2**32 - 1),
    default=0,
    metavar="N",
    help="Seeds everything that is random.  [default: 0]",
)
as_json = Option(["--json", "as_json"], is_flag=True, help="Print the result as JSON.")
skip_unlabelled = Option(["--skip-unlabelled"], is_flag=True, help="Leave out rows with no label.")


def output(metavar: str, meaning: str) -> Option:
    return Option(["-o", "--output"], type=PATH, metavar=metavar, help=meaning)


csv_output = output("FILE", "Write the CSV here instead of to standard output.")
learning = [
    target,
    Option(
        ["--model", "kind"],
        type=Choice(RECIPES, case_sensitive=False),
        help="auto needs no tuning; pa and pam are linear; oks learns a kernel's width; robust "
        "resists wrong labels; gibbs can forget rows and predict quantities.  [default: auto]",
    ),
    Option(
        ["--set", "settings"],
        multiple=True,
        metavar="NAME=VALUE",
        help="Set a parameter of the model, such as C=0.1. May be repeated.",
    ),
    Option(["--shuffle"], is_flag=True, help="Learn the rows in random order (in memory)."),
    seed,
    Option(
        ["--regression/--classification"],
        default=None,
        help="Whether the target is a quantity, for gibbs.  [default: its values decide]",
    ),
    Option(
        ["--scale/--no-scale"],
        default=None,
        help="Rescale numbers for pa, pam, oks and robust.  [default: CSV yes, LIBSVM no]",
    ),
]
columns = [
    Option(["--drop"], multiple=True, metavar="COLUMN", help="Leave a column out."),
    Option(["--text"], multiple=True, metavar="COLUMN", help="Read its numbers as categories."),
    skip_unlabelled,
    Option(["--n-features"], type=int, metavar="N", help="LIBSVM: leave room for N features."),
]
reading = [
    Option(
        ["--missing"],
        multiple=True,
        metavar="TEXT",
        help="Another spelling of a missing number or label, such as -999.",
    ),
    Option(["--header/--no-header"], default=None, help="Are columns named?  [default: detect]"),
    Option(
        ["--separator"],
        metavar="CHAR",
        type=lambda text: {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text),
        help="One character, 'tab' or 'space'.  [default: detect]",
    ),
    Option(["--decimal"], type=Choice([".", ","]), help="The decimal mark.  [default: detect]"),
    Option(["--text-encoding"], metavar="NAME", help="Such as cp1251.  [default: detect]"),
    Option(["--format"], type=Choice(["csv", "libsvm"]), help="csv covers TSV.  [default: detect]"),
    Option(
        ["--index-base"],
        type=Choice([0, 1]),
        help="LIBSVM: the first feature's number.  [default: 1, unless there is a feature 0]",
    ),
]
