"""oneDNN's private operators run where they serve, and torch's own layers where they do not."""

import copy
import platform
import time

import pytest
import torch
from torch import nn

from werbench import inference
from werbench.inference import onednn
from werbench.runtime import Runtime

pytestmark = pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="not x86")

CONVOLUTION = "mkldnn::_convolution_pointwise"
PRODUCT = {"float32": "mkldnn::_linear_pointwise", "int8": "onednn::qlinear_pointwise"}


@pytest.fixture(autouse=True)
def untried():
    onednn.serves.cache_clear()
    yield
    onednn.serves.cache_clear()


def run(arithmetic):
    """A small model's output, and the private operators that computed it."""
    torch.manual_seed(0)
    model, signal = nn.Sequential(nn.Conv1d(2, 4, 3), nn.Linear(64, 8)), torch.randn(3, 2, 66)
    inference.prepare(model, Runtime("cpu", arithmetic=arithmetic))(signal)
    with torch.autograd.profiler.profile() as profile:
        output = model(signal)
    return output, {event.name for event in profile.function_events if "pointwise" in event.name}


@pytest.mark.parametrize("arithmetic", PRODUCT)
def test_the_kernels_run(arithmetic):
    assert run(arithmetic)[1] == {CONVOLUTION, PRODUCT[arithmetic]}


def missing(make):
    def raises(*arguments):
        raise AttributeError("no such operator")

    return raises


def wrong(make):
    return lambda *arguments: lambda rows: 0.9 * make(*arguments)(rows)


def slow(make):
    return lambda *arguments: lambda rows: time.sleep(0.05) or make(*arguments)(rows)


@pytest.mark.parametrize("fault", [missing, wrong, slow])
@pytest.mark.parametrize(
    ("arithmetic", "kernel"),
    [("float32", "linear"), ("float32", "convolution"), ("int8", "integer_linear")],
)
def test_torchs_layers_stand_in_with_the_same_numbers(arithmetic, kernel, fault, monkeypatch):
    expected, _ = run(arithmetic)
    onednn.serves.cache_clear()
    monkeypatch.setattr(onednn, kernel, fault(getattr(onednn, kernel)))
    found, operators = run(arithmetic)
    assert PRODUCT[arithmetic] not in operators
    assert torch.allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("is_fused", [False, True])
@pytest.mark.parametrize("approximation", ["none", "tanh"])
def test_a_product_ends_in_the_gelu_that_is_asked_for(approximation, is_fused, monkeypatch):
    monkeypatch.setattr(onednn, "_HAS_QUICK_GELU", is_fused)
    rows = torch.linspace(-5, 5, 256).view(-1, 4)
    found = onednn.linear(torch.eye(4), None, approximation)(rows)
    assert torch.allclose(found, nn.GELU(approximation)(rows), atol=1e-5)


@torch.no_grad()
def test_an_int8_row_does_not_depend_on_its_batch_mates():
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(96, 8))
    prepared = inference.prepare(copy.deepcopy(model), Runtime("cpu", arithmetic="int8"))
    quiet, loud, flat = torch.randn(96), 1000 * torch.randn(96), torch.full([96], 3.0)
    together = prepared(torch.stack([quiet, loud, flat]))
    assert torch.allclose(together[0], prepared(quiet), atol=1e-6)
    assert torch.allclose(together[0], model(quiet), atol=0.03)
    assert torch.allclose(together[2], model(flat), atol=0.1)
