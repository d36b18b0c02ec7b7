"""By default, `load` takes any plain data that `save` wrote, and what PyTorch takes."""

import collections
import io
import pickle
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
import tensorglass as torch
from tensorglass import serialization

FIXTURES = Path(__file__).parents[2] / "formats" / "fixtures"


def saved(value, **options):
    torch.save(value, file := io.BytesIO(), **options)
    file.seek(0)
    return file


def older_form(body, keys=(), storages=b""):
    head = b"".join(pickle.dumps(part, 2) for part in (0x1950A86A20F9469CFC6C, 1001, {}))
    return io.BytesIO(head + b"\x80\x02" + body + b"." + pickle.dumps(list(keys), 2) + storages)


@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize(
    "link",
    [lambda last: {0: last}, lambda last: [last], lambda last: (last,)],
    ids=["dict", "list", "tuple"],
)
def test_flat_list_of_linked_records_may_have_any_length(link, zipped):
    chain = [None]
    for _ in range(70_000):
        chain.append(link(chain[-1]))
    loaded = torch.load(saved(chain, _use_new_zipfile_serialization=zipped))
    assert len(loaded) == len(chain)
    assert all(record[0] is last for last, record in zip(loaded, loaded[1:], strict=False))


def test_records_may_link_both_ways():
    nodes = [collections.OrderedDict(number=n) for n in range(50)]
    for last, node in zip(nodes, nodes[1:], strict=False):
        last["next"], node["last"] = node, last
    first = torch.load(saved(nodes[0]))
    assert first["next"]["next"]["last"]["last"] is first


@pytest.mark.parametrize("kind", [dict, collections.OrderedDict, collections.Counter, set])
@pytest.mark.parametrize("key", [("token" * 20,) * 200, "a" * 50_000], ids=["tuple", "text"])
def test_one_large_key_may_be_in_many_containers(kind, key):
    loaded = torch.load(saved([kind({key: n}) for n in range(20_000)]))
    assert (len(loaded), type(loaded[-1]), list(loaded[-1])) == (20_000, kind, [key])


def test_pickle_that_compresses_well_loads():
    packed = io.BytesIO()
    value = ["a" * 10**7, np.zeros(10**6)]
    old = zipfile.ZipFile(saved(value))
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name))
    text, array = torch.load(io.BytesIO(packed.getvalue()))
    assert (text, array.shape) == (value[0], (10**6,))


def test_constants_and_classes_of_tensors_load():
    values = [torch.strided, torch.channels_last, torch.preserve_format, torch.per_tensor_affine]
    values += [torch.FloatTensor, torch.LongStorage, torch.TypedStorage, torch.UntypedStorage]
    assert torch.load(saved(values)) == values


def test_rare_things_that_pytorch_loads_by_default():
    loaded = torch.load(FIXTURES / "pytorch_rare.pt", map_location="cpu")
    assert loaded["negated"].tolist() == [-1, -2]
    assert loaded["from a tpu"].tolist() == [1, 2]
    assert (type(loaded["parameter"]), loaded["parameter"].tolist()) == (torch.nn.Parameter, [1, 2])
    assert loaded["names"] == [torch.strided, torch.per_channel_affine, torch.FloatTensor]
    with pytest.raises(RuntimeError, match="xla:0.*map_location"):
        torch.load(FIXTURES / "pytorch_rare.pt")


@pytest.mark.parametrize("weights_only", [True, False])
def test_text_and_integers_of_python_2(weights_only):
    def load(body, **options):
        return torch.load(older_form(body), weights_only=weights_only, **options)

    assert load(b"(I3000000000\nI01\nI-7\nt") == (3_000_000_000, True, -7)
    assert load(b"U\x05caf\xc3\xa9") == load(b"U\x04caf\xe9", encoding="latin1") == "café"
    assert load(b"U\x04caf\xe9", encoding="bytes") == b"caf\xe9"
    assert load(b"U\x04caf\xe9", errors="ignore") == "caf"


@pytest.mark.parametrize("weights_only", [True, False])
def test_storage_that_is_part_of_another_as_before_pytorch_04(weights_only):
    def load(offset):
        part = b"(U\1vK" + bytes([offset]) + b"K\2t"
        storage = b"(U\7storagectorch.cuda\nByteStorage\nU\1rU\3cpuK\4" + part + b"tQ"
        body = b"ctorch._utils\n_rebuild_tensor\n(" + storage + b"K\0K\2\x85K\1\x85tR"
        file = older_form(body, ["r"], struct.pack("<Q", 4) + b"\5\6\7\x08")
        return torch.load(file, weights_only=weights_only)

    assert load(1).tolist() == [6, 7]
    with pytest.raises(RuntimeError, match="'v' is no part of 'r'"):
        load(3)


@pytest.mark.parametrize("space", [b" ", b"\r\n\t", b" " * 5000], ids=len)
def test_safetensors_header_may_start_with_white_space(space):
    header = space + b'{"a":{"dtype":"U8","shape":[1],"data_offsets":[0,1]}}'
    content = struct.pack("<Q", len(header)) + header + b"\7"
    for load in (torch.load, serialization.load_safetensors):
        assert load(io.BytesIO(content))["a"].tolist() == [7]
