"""The kitchens that ship with the package, each a TOML file in `kitchens/`."""

import tomllib
from pathlib import Path

from mentalize.kitchen.blueprint import Blueprint

FILES = {path.stem: path for path in sorted((Path(__file__).parent / "kitchens").glob("*.toml"))}


def builtin_blueprint(name: str) -> Blueprint:
    fields = tomllib.loads(FILES[name].read_text(encoding="utf-8"))
    del fields["format"]
    return Blueprint(name=name, **fields)
