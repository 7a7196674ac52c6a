"""Reword a message for the command line.

Messages name an option as Python does, in backticks: `skip_rows`, or `missing=['n.a.']`. The user's
own text always stands in quotes, and is never reworded.
"""

import ast
import re
import shlex
from collections.abc import Mapping
from typing import Any

_TEXT = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_TEXT_OR_OPTION = re.compile(rf"""(?<!\w)(?:{_TEXT})|`(\w+)(?:=((?:{_TEXT}|[^`'"])+))?`""")


def as_flags(options: Mapping[str, Any]) -> str:
    """The options as a shell would need them."""
    words = []
    for name, value in options.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        elif value is not None:
            for each in value if isinstance(value, list | tuple) else [value]:
                words += [f"--{flag}", str(each).replace("\t", r"\t" if name == "sep" else "\t")]
    return shlex.join(words)


def with_option_flags(message: str) -> str:
    """Turn the options that a message names into the command's flags."""

    def reworded(found: re.Match[str]) -> str:
        if found[2]:
            return as_flags({found[1]: ast.literal_eval(found[2])})
        return "--" + found[1].replace("_", "-") if found[1] else found[0]

    return _TEXT_OR_OPTION.sub(reworded, message)


def advised_option(message: str) -> dict[str, Any]:
    """The first option to which a message gives a value, if any."""
    found = next((found for found in _TEXT_OR_OPTION.finditer(message) if found[2]), None)
    return {found[1]: ast.literal_eval(found[2])} if found else {}
