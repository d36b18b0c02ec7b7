"""Reads a YAML list of entries, and remembers the line of everything in it."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import yaml


@dataclass(frozen=True)
class Location:
    """A line of an input file."""

    path: Path
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class SpecError(Exception):
    """A mistake in an input file. It prints as a compiler's error does."""

    def __init__(self, location: Location, message: str) -> None:
        super().__init__(f"{location}: error: {message}")


@dataclass(frozen=True)
class Field:
    """The text after one key."""

    text: str
    location: Location

    def words(self) -> list[str]:
        """The text as a list that commas separate."""
        return [word.strip() for word in self.text.split(",") if word.strip()]

    def one_of(self, choices: Collection[str]) -> str:
        """The text, which must be among `choices`."""
        if self.text not in choices:
            raise SpecError(self.location, f"'{self.text}' is not one of {', '.join(choices)}")
        return self.text


@dataclass(frozen=True)
class Entry:
    """One item of the list: a mapping whose values are text, or tables of text."""

    fields: dict[str, Field]
    tables: dict[str, "Entry"]
    location: Location

    def required(self, key: str) -> Field:
        """The field `key`, which must be there."""
        if key not in self.fields:
            raise SpecError(self.location, f"this entry has no '{key}'")
        return self.fields[key]

    def optional(self, key: str, default: str = "") -> Field:
        """The field `key`, or one that holds `default`."""
        return self.fields.get(key, Field(default, self.location))

    def flag(self, key: str, *, default: bool = False) -> bool:
        """The field `key`, which is `true` or `false`."""
        return self.optional(key, str(default).lower()).one_of(("true", "false")) == "true"

    def allow_only(self, keys: Collection[str], tables: Collection[str] = ()) -> None:
        """Rejects any other key, and text where a table belongs or the reverse."""
        for key, field in self.fields.items():
            if key in tables:
                raise SpecError(field.location, f"'{key}' should hold lines of 'key: value'")
            if key not in keys:
                expected = ", ".join([*keys, *tables])
                raise SpecError(field.location, f"unknown key '{key}'; expected {expected}")
        for key, table in self.tables.items():
            if key not in tables:
                raise SpecError(table.location, f"the value of '{key}' should be plain text")


def read_entries(path: Path) -> list[Entry]:
    """The entries of the file at `path`."""
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        root = yaml.compose(path.read_bytes(), Loader=loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "it cannot be read")
        location = Location(path, mark.line + 1 if mark else 1)
        raise SpecError(location, f"this is not valid YAML: {problem}") from error
    if root is None:
        return []
    if not isinstance(root, yaml.SequenceNode):
        raise SpecError(_location(path, root), "the file should be a list of entries")
    return [_entry(path, item) for item in root.value]


def _location(path: Path, node: yaml.Node) -> Location:
    return Location(path, node.start_mark.line + 1)


def _entry(path: Path, item: yaml.Node) -> Entry:
    if not isinstance(item, yaml.MappingNode):
        raise SpecError(_location(path, item), "an entry should be a mapping of keys to text")
    fields: dict[str, Field] = {}
    tables: dict[str, Entry] = {}
    for key, value in item.value:
        location = _location(path, key)
        if not isinstance(key, yaml.ScalarNode) or isinstance(value, yaml.SequenceNode):
            raise SpecError(location, "keys and values should be plain text")
        if key.value in fields or key.value in tables:
            raise SpecError(location, f"the key '{key.value}' stands twice in this entry")
        if isinstance(value, yaml.MappingNode):
            tables[key.value] = _entry(path, value)
        else:
            fields[key.value] = Field(" ".join(value.value.split()), location)
    return Entry(fields, tables, _location(path, item))
