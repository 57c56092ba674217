import sys

import pytest


@pytest.fixture
def base(tmp_path_factory, monkeypatch):
    from recipes.tiny_teacher import write_base  # it needs torch, which the other tests here do not

    # Transformers would take tests/kernels for a library of that name.
    monkeypatch.setitem(sys.modules, "kernels", None)
    return write_base(tmp_path_factory.mktemp("base"))
