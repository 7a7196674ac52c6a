"""Reword a message for the command line."""

import re


def with_option_flags(message: str) -> str:
    """Turn the options that a message names, such as `skip_rows`, into the command's flags."""
    return re.sub(r"`(\w+)`", lambda name: "--" + name[1].replace("_", "-"), message)
