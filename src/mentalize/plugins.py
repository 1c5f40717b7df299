"""A user's own mind, partner, assistant or speaker, named as `module:name`."""

import importlib
import re
import sys
from pathlib import Path
from typing import Any

from mentalize.errors import InputError


def is_plugin(name: str) -> bool:
    return re.fullmatch(r"[A-Za-z_][\w.]*:[A-Za-z_]\w*", name) is not None


def load_plugin(name: str) -> Any:
    """Import `module:name`, also from the working folder. Never call this with a file's content."""
    module, attribute = name.split(":")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        return getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError) as error:
        raise InputError(f"cannot load it: {error}", name) from None
