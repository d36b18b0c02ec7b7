"""Schemas parse into their parts, and print back as they were written."""

import pytest

from codegen.schema import Schema, SchemaError


@pytest.mark.parametrize(
    "text",
    [
        "f() -> ()",
        "add.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor",
        "pool(Tensor self, int[2] size=[1, 1], int[]? dim=None, str mode='same') -> Tensor",
        "index(Tensor self, Tensor?[] indices, bool[3] mask) -> Tensor[]",
        "split(Tensor(a -> *) self, int size) -> Tensor(a)[]",
        "max.out(Tensor self, *, Tensor(a!) v, Tensor(b!) i) -> (Tensor(a!) values, Tensor(b!) i)",
    ],
)
def test_schema_prints_back(text):
    assert str(Schema.parse(text)) == text


def test_every_real_schema_survives_printing_and_parsing(real_operators):
    assert len(real_operators) > 300
    for operator in real_operators:
        assert Schema.parse(str(operator.schema)) == operator.schema


def test_question_mark_belongs_to_the_list_or_to_its_elements():
    of_elements, of_list = (
        a.type for a in Schema.parse("f(Tensor?[] a, int[2]? b) -> ()").arguments
    )
    assert (of_elements.optional_elements, of_elements.optional) == (True, False)
    assert (of_list.optional_elements, of_list.optional, of_list.size) == (False, True, 2)


@pytest.mark.parametrize(
    ("text", "inplace", "view", "outs"),
    [
        ("f(Tensor self) -> Tensor", False, False, []),
        ("f(Tensor(a) self) -> Tensor(a)", False, True, []),
        ("f_(Tensor(a!) self) -> Tensor(a!)", True, False, []),
        ("f.out(*, Tensor(a!) out) -> Tensor(a!)", False, False, ["out"]),
    ],
)
def test_alias_marks_tell_views_from_writes(text, inplace, view, outs):
    schema = Schema.parse(text)
    assert (schema.is_inplace, schema.is_view) == (inplace, view)
    assert [argument.name for argument in schema.outs] == outs


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("f(Tensor self)", "should read like"),
        ("f(double x) -> Tensor", "'double' is not one of the types"),
        ("f(int) -> Tensor", "needs a name"),
        ("f(int a, int a) -> Tensor", "name of its own"),
        ("f(int a = 1) -> Tensor", "should read like 'int dim=0'"),
        ("f(int a=None) -> Tensor", r"needs a '\?'"),
        ("f(int a) -> (Tensor)", r"should be written 'f\(int a\) -> Tensor'"),
        ("f(*, int a, *, int b) -> Tensor", "should be written"),
    ],
)
def test_malformed_schema_is_explained(text, complaint):
    with pytest.raises(SchemaError, match=complaint):
        Schema.parse(text)
