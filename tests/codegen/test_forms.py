"""What the generator derives from one entry."""

ADD = """
- func: add.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor
  doc: A sum.
  variants: function, method
  kind: structured
  inplace: add_.Tensor
  out: add.out
- func: add.Scalar(Tensor self, Scalar other, Scalar alpha=1) -> Tensor
  doc: A sum with a number.
  wraps: add.Tensor
  inplace: add_.Scalar
"""
OPTIONS = "ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None"


def test_inplace_form_writes_self_and_out_form_a_keyword(tree):
    operators = tree.write(ADD).operators()
    assert str(operators["add_.Tensor"].schema) == (
        "add_.Tensor(Tensor(a!) self, Tensor other, *, Scalar alpha=1) -> Tensor(a!)"
    )
    assert str(operators["add.out"].schema) == (
        "add.out(Tensor self, Tensor other, *, Scalar alpha=1, Tensor(a!) out) -> Tensor(a!)"
    )
    assert operators["add_.Tensor"].method
    assert not operators["add.out"].method


def test_out_form_has_an_argument_for_each_result(tree):
    tree.write("""
        - func: top(Tensor self, Tensor indices) -> (Tensor values, Tensor indices)
          doc: One result has the name of an argument.
          out: top.out
        """)
    assert str(tree.operators()["top.out"].schema) == (
        "top.out(Tensor self, Tensor indices, *, Tensor(a!) values, Tensor(b!) out1)"
        " -> (Tensor(a!) values, Tensor(b!) indices)"
    )


def test_factory_packs_its_options_and_picks_a_backend_by_them(tree):
    tree.write(f"""
        - func: ones(int[] size, *, {OPTIONS}) -> Tensor
          doc: Ones.
          kind: explicit
          out: ones.out
        """)
    assert str(tree.operators()["ones.out"].schema) == (
        "ones.out(int[] size, *, Tensor(a!) out) -> Tensor(a!)"
    )
    assert "ones(IntArrayRef size, TensorOptions options = {});" in tree.code("ATen/Functions.h")
    assert "BackendSelect" in tree.code("ATen/RegisterKernels.cpp")


def test_public_declarations_have_defaults_and_put_out_first(tree):
    rest = "const Tensor& other, const Scalar& alpha = 1)"
    functions = tree.write(ADD).code("ATen/Functions.h")
    assert f"/// A sum. Tensor add(const Tensor& self, {rest};" in functions
    assert f"Tensor& add_out(Tensor& out, const Tensor& self, {rest};" in functions
    assert f"Tensor& add_({rest} const;" in tree.code("ATen/core/TensorBody.h")


def test_structured_operator_needs_one_function_for_all_its_forms(tree):
    declarations = tree.write(ADD).code("ATen/NativeFunctions.h")
    assert declarations.count(" add") == 1
    assert "const Scalar& alpha, Output& into);" in declarations


def test_wrapping_overload_calls_the_same_form_of_its_target(tree):
    call = "add__Tensor::call(self, detail::wrapped_scalar_tensor(other), alpha)"
    assert call in tree.write(ADD).code("ATen/RegisterKernels.cpp")


def test_only_files_that_change_are_rewritten(tree):
    def stamps():
        files = (path for path in tree.output.rglob("*") if path.is_file())
        return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in files}

    def changed_by(formula):
        before = stamps()
        assert tree.write(ADD, f"- name: add.Tensor\n  self: {formula}\n").run().returncode == 0
        return [name for name, stamp in stamps().items() if stamp != before.get(name)]

    assert "Functions.h" in changed_by("grad")
    assert changed_by("grad") == []
    (shard,) = changed_by("grad * 2")
    assert shard.startswith("VariableType_")
