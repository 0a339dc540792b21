"""Compiles an archive of Python. ``_js/slim.mjs`` runs this in the page's own interpreter."""

import marshal
import re
import zipfile
from importlib.util import MAGIC_NUMBER

UNUSED = re.compile(
    r"/$|\.(pyi|h|c|a|pxd|pyx|build|ini|pc)$|\.dist-info/|_tests\.|/conftest\.py$"
    r"|/(tests|f2py|_examples|_pyinstaller)/"
    r"|^(email|http|multiprocessing|wsgiref|xml|xmlrpc|_pyrepl)/|^(ftp|imap|pop|smtp)lib\.py"
)


def slim(source: str, target: str) -> None:
    """Copy an archive, with bytecode in place of source."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            if UNUSED.search(name):
                continue
            if name.endswith(".py"):
                code = compile(old.read(name), name, "exec", dont_inherit=True)
                new.writestr(name + "c", MAGIC_NUMBER + bytes(12) + marshal.dumps(code))
            else:
                new.writestr(name, old.read(name))
