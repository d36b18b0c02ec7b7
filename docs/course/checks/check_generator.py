"""Checks the functions of a generate.py, before any C++ is compiled: check_generator.py FILE."""

import re
import runpy
import sys
import traceback
from collections.abc import Callable
from typing import Any, NoReturn

# These are not the examples in the docstrings, which could be returned as they stand.
TEXT = "roll(Tensor input, Tensor mask, int[] shifts, int dim) -> Tensor"
ARGUMENTS = [("Tensor", "input"), ("Tensor", "mask"), ("int[]", "shifts"), ("int", "dim")]
HEAD = "Tensor roll(const Tensor& input, const Tensor& mask, const Sizes& shifts, int64_t dim)"


def fail(what: str, expected: object, got: object, hint: str) -> NoReturn:
    print(f"FAILED\n\n  checked:  {what}\n  expected: {expected}\n  got:      {got}")
    print(f"  hint:     {hint}")
    sys.exit(1)


def expect_code(what: str, got: object, expected: str, hint: str) -> None:
    """Spacing is free."""
    if re.findall(r"\w+|\S", str(got)) != re.findall(r"\w+|\S", expected):
        fail(what, expected, " ".join(str(got).split()), hint)


def parsing(yours: dict[str, Any]) -> None:
    schema = yours["parse"](TEXT)
    got = schema.name, [(each.type, each.name) for each in schema.arguments]
    if got != ("roll", ARGUMENTS):
        fail(TEXT, ("roll", ARGUMENTS), got, "Split at the brackets, the commas and the spaces.")
    for bad in ("f(float x) -> Tensor", "f(Tensor) -> Tensor", "f(Tensor x) -> int"):
        try:
            got = yours["parse"](bad)
        except ValueError as error:
            if bad not in str(error):
                fail(bad, "a message that quotes the schema", error, "Say which entry is wrong.")
        else:
            fail(bad, "a ValueError", got, "Caught here, it is one line. In C++ it is a page.")


def signatures(yours: dict[str, Any]) -> None:
    got = yours["signature"](yours["parse"](TEXT))
    expect_code(TEXT, got, HEAD, "TYPES has each type's spelling in C++. Add no semicolon.")


def stubs(yours: dict[str, Any]) -> None:
    body = 'static const Operator& op = operator_named("roll");'
    body += " return call(op, {input, mask, shifts, dim});"
    hint = "In an f-string, {{ and }} are braces. `static` makes the look-up happen only once."
    expect_code(TEXT, yours["stub"](yours["parse"](TEXT)), f"{HEAD} {{ {body} }}", hint)


def wrappers(yours: dict[str, Any]) -> None:
    expected = (
        "static Tensor boxed_roll(const Operator&, KeySet, const Stack& arguments) { return "
        "native::roll(arguments[0].tensor, arguments[1].tensor, arguments[2].sizes, "
        "arguments[3].integer); }"
    )
    hint = "TYPES has each type's member. Without native::, it would call the stub for ever."
    expect_code(TEXT, yours["wrapper"](yours["parse"](TEXT)), expected, hint)


def registering(yours: dict[str, Any]) -> None:
    cpu, cuda = (f'register_kernel("roll", Key::{key}, boxed_roll)' for key in ("CPU", "CUDA"))
    for keys, tags, expected in [
        (["CPU", "CUDA"], [], [cpu, cuda]),
        (["CPU"], ["pointwise"], [cpu, 'register_pointwise("roll")']),
    ]:
        got = yours["registrations"](yours["parse"](TEXT), keys, tags)
        hint = "Return a list, with a call for each key and then one for the tag."
        expect_code(f"roll with keys {keys} and tags {tags}", got, str(expected), hint)


TASKS: dict[str, Callable[[dict[str, Any]], None]] = {
    "parsing a schema": parsing,
    "a signature": signatures,
    "a stub": stubs,
    "a boxed wrapper": wrappers,
    "registration": registering,
}


def main() -> None:
    yours = runpy.run_path(sys.argv[1])
    for number, (name, check) in enumerate(TASKS.items(), 1):
        print(f"Task {number}, {name}: ", end="", flush=True)
        try:
            check(yours)
        except NotImplementedError as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            print(f"not written yet\n\n  Replace the raise at {place.filename}:{place.lineno}")
            sys.exit(1)
        print("ok")


if __name__ == "__main__":
    main()
