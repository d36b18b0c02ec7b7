"""Fourier transforms, short-time transforms and windows: against NumPy and their definitions."""

import math
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import tensorglass as torch
from tensorglass import fft
from tensorglass.autograd import gradcheck, gradgradcheck
from tensorglass.signal import windows

DEVICES = ["cpu", "sim"]  # A device is given its transforms packed, and the CPU is not.


def noise(*sizes, is_complex=False):
    parts = torch.from_numpy(np.random.default_rng(sizes).standard_normal((2, *sizes)))
    return torch.complex(*parts) if is_complex else parts[1]


def assert_close(actual, expected, tolerance=1e-10):
    assert tuple(actual.shape) == tuple(np.shape(expected))
    np.testing.assert_allclose(actual.numpy(force=True), expected, tolerance, tolerance)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"])
def test_one_dimension_agrees_with_numpy(name, device):
    for is_complex in [False] if name in ("rfft", "ihfft") else [False, True]:
        x = noise(5, 3, 6, is_complex=is_complex)
        for n, dim, norm in [(None, -1, None), (9, 0, "ortho"), (2, 1, "forward"), (1, 2, None)]:
            actual = getattr(fft, name)(x.to(device), n, dim, norm)
            assert_close(actual, getattr(np.fft, name)(x.numpy(), n, dim, norm))
            assert getattr(fft, name)(x.to("meta"), n, dim, norm).stride() == actual.stride()


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn"])
def test_several_dimensions_agree_with_numpy(name, device):
    x = noise(3, 4, 2, 5, 7, is_complex=name != "rfftn")
    for s, dims in [(None, None), ((6, 3), (3, 0)), (None, (4, 1, 0, 3))]:
        actual = getattr(fft, name)(x.to(device).transpose(0, 3)[..., 1:], s, dims, "ortho")
        array = x.numpy().swapaxes(0, 3)[..., 1:]
        assert_close(actual, getattr(np.fft, name)(array, s, dims, "ortho"))


def test_hermitian_transforms_of_several_dimensions_are_inverses():
    x = noise(3, 4, 5)
    assert_close(fft.ihfftn(x), np.fft.ifftn(x.numpy())[..., :3])
    assert_close(fft.hfft2(fft.ihfft2(x), (4, 5)), x.numpy())


@pytest.mark.parametrize("device", DEVICES)
def test_the_whole_spectrum_of_reals_mirrors_in_every_dimension(device):
    x = noise(4, 3, 5)
    whole = torch.ops.aten._fft_r2c(x.to(device), [2, 0], 0, False)
    assert_close(whole, np.fft.fftn(x.numpy(), axes=(2, 0)))


@pytest.mark.parametrize("sizes", [(100003,), (1 << 17,), (70, 1009), (3, 20000), (9, 50, 90)])
def test_long_and_prime_lengths_and_many_lines_in_float32(sizes):
    x = noise(*sizes, is_complex=True)
    assert_close(fft.fftn(x.to(torch.complex64), norm="ortho"), np.fft.fftn(x, norm="ortho"), 1e-5)
    assert_close(fft.irfft(fft.rfft(x.real.float()), sizes[-1]), x.real.numpy(), 1e-5)


@pytest.mark.parametrize("length", [1 << 16, 1 << 17, 250 * 301, 3**11, 131 * 1009])
@pytest.mark.parametrize("name", ["fft", "ifft"])
def test_one_long_line_goes_in_four_steps_and_keeps_its_digits(name, length):
    x = noise(1, 2 * length, is_complex=True)[:, ::2]
    expected = getattr(np.fft, name)(x.numpy(), norm="ortho")
    for dtype, tolerance in [(torch.complex128, 2e-14), (torch.complex64, 5e-6)]:
        actual = getattr(fft, name)(x.to(dtype), norm="ortho").numpy()
        assert np.abs(actual - expected).max() < tolerance


def test_the_number_of_threads_changes_no_bit():
    x, before, results = noise(301, 300).float(), torch.get_num_threads(), []
    for threads in (1, 3):
        torch.set_num_threads(threads)
        results.append(fft.rfft2(x))
    torch.set_num_threads(before)
    assert torch.equal(*results)


@pytest.mark.parametrize("device", DEVICES)
def test_the_input_is_kept_and_out_may_be_the_input_or_lie_anywhere(device):
    x = noise(4, 6, is_complex=True)
    there = x.to(device, copy=True)
    out = torch.empty(41, dtype=torch.float64, device=device)[1:].view(4, 10)
    assert_close(fft.irfft2(there, out=out), np.fft.irfft2(x.numpy()))
    assert_close(fft.rfft(out), np.fft.rfft(np.fft.irfft2(x.numpy())))
    assert_close(fft.fft(there[:1].expand(3, 6)), np.fft.fft(x.numpy()[[0, 0, 0]]))
    assert_close(fft.fft(there, out=there), np.fft.fft(x.numpy()))
    assert fft.rfft(torch.ones(0, 4, device=device)).shape == (0, 3)


WINDOW = noise(4).abs() + 1
CALLS = {
    "fft of reals": lambda x: fft.fft(x.real, 6),
    "ifft2": lambda x: fft.ifft2(x, norm="ortho"),
    "rfft2": lambda x: fft.rfft2(x.imag),
    "even irfft": lambda x: fft.irfft(x, 4),
    "odd irfft2": lambda x: fft.irfft2(x, (3, 9), norm="forward"),
    "hfft2": fft.hfft2,
    "ihfft2": lambda x: fft.ihfft2(x.real),
    "stft": lambda x: x.real.stft(4, 3, window=x.imag[0], return_complex=True),
    "istft": lambda x: x.istft(4, 2, window=WINDOW + x[0].abs(), onesided=True, length=9),
    "two-sided istft": lambda x: x.T.istft(4, 3, window=WINDOW),
}


@pytest.mark.parametrize("name", CALLS)
def test_derivatives_match_finite_differences(name):
    x = noise(3, 4, is_complex=True).requires_grad_()
    assert gradcheck(CALLS[name], x)
    assert gradgradcheck(CALLS[name], x)


@pytest.mark.parametrize("n", [1, 4, 7])
def test_frequencies_and_shifts_agree_with_numpy(n):
    x = noise(n, 3)
    assert_close(fft.fftfreq(n, 0.3), np.fft.fftfreq(n, 0.3), 1e-6)
    assert_close(fft.rfftfreq(n, dtype=torch.float64), np.fft.rfftfreq(n))
    assert_close(fft.fftshift(x), np.fft.fftshift(x.numpy()))
    assert_close(fft.ifftshift(x, 0), np.fft.ifftshift(x.numpy(), 0))


@pytest.mark.parametrize("device", DEVICES)
def test_stft_transforms_each_windowed_frame_and_istft_undoes_it(device):
    x, window = noise(2, 50), torch.hann_window(9, dtype=torch.float64)
    padded = np.pad(x.numpy(), [(0, 0), (6, 6)], "reflect")
    frames = np.lib.stride_tricks.sliding_window_view(padded, 12, 1)[:, ::4]
    expected = np.fft.rfft(frames * np.pad(window.numpy(), (1, 2)), norm="ortho").swapaxes(1, 2)
    options = {"win_length": 9, "window": window.to(device), "normalized": True}
    spectra = torch.stft(x.to(device), 12, 4, return_complex=True, **options)
    assert_close(spectra, expected)
    assert_close(torch.istft(spectra, 12, 4, length=50, **options), x.numpy())
    z = noise(30, is_complex=True)
    assert_close(z.to(device).stft(8).istft(8, return_complex=True), z.numpy())


def test_aligned_frames_start_where_their_windows_do():
    options = {"center": False, "align_to_window": True, "return_complex": True}
    sums = torch.stft(torch.arange(12.0), 8, 3, 5, **options)[0].real
    assert sums.tolist() == pytest.approx([10, 25, 40])


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda x: fft.fft(x, 0), RuntimeError, "at least one point"),
        (lambda x: fft.fft(x, norm="both"), RuntimeError, "'both'"),
        (lambda x: fft.fft(x[0]), IndexError, "0-dim"),
        (lambda x: fft.fft(x.half()), NotImplementedError, "no FFT of Half"),
        (lambda x: fft.rfft(x * 1j), TypeError, "should be real"),
        (lambda x: fft.fftn(x, dim=(0, -1)), RuntimeError, "twice"),
        (lambda x: fft.fftn(x, (2, 2)), RuntimeError, "2 sizes"),
        (lambda x: torch.ops.aten._fft_c2r(x * 1j, [0], 0, 99), RuntimeError, "cannot give 99"),
        (lambda x: x.stft(4), RuntimeError, "return_complex"),
        (lambda x: x.stft(16, center=False, return_complex=True), RuntimeError, "no frame of 16"),
        (lambda x: (x * 1j).expand(3, 8).istft(4, window=x[:4] * 0), RuntimeError, "no weight"),
        (lambda x: x.expand(3, 8).istft(4), TypeError, "should be complex"),
        (lambda x: windows.hann(-1), ValueError, "length -1"),
        (lambda x: windows.exponential(3, center=1), ValueError, "no `center`"),
    ],
)
def test_bad_arguments_are_named(call, kind, words):
    with pytest.raises(kind, match=words):
        call(torch.ones(8))


@pytest.mark.parametrize("length", [0, 1, 6, 7])
def test_windows_agree_with_numpy_and_their_formulas(length):
    def offsets(m):
        return np.arange(m) - (m - 1) / 2

    formulas = {
        "bartlett": np.bartlett,
        "blackman": np.blackman,
        "hamming": np.hamming,
        "hann": np.hanning,
        "kaiser": lambda m: np.kaiser(m, 12),
        "cosine": lambda m: np.sin(math.pi * (np.arange(m) + 0.5) / max(m, 1)),
        "exponential": lambda m: np.exp(-abs(offsets(m))),
        "gaussian": lambda m: np.exp(-(offsets(m) ** 2) / 2),
    }
    for name, formula in formulas.items():
        assert_close(getattr(windows, name)(length, dtype=torch.float64), formula(length))
        periodic = formula(length + 1)[:-1] if length > 1 else formula(length)
        assert_close(getattr(windows, name)(length, sym=False), periodic, 1e-6)


def test_a_kaiser_window_stays_finite_where_the_bessel_function_overflows():
    window = torch.kaiser_window(201, False, 705.0, dtype=torch.float64)
    assert_close(window, np.kaiser(201, 705))
    assert torch.kaiser_window(3, False, 1e4).tolist() == [0, 1, 0]


LOADING = """
import tensorglass as torch
for _ in range(2):
    with torch.trace() as trace:
        try:
            print(torch.fft.rfft(torch.ones(5))[0].real.item())
        except RuntimeError as error:
            print(error)
    for event in trace.events():
        if event.kind == "load":
            print(event.fields["path"])
"""


def output_of_loading(**environment):
    command = [sys.executable, "-c", LOADING]
    return subprocess.check_output(command, env=os.environ | environment, text=True, timeout=120)


def test_the_library_is_loaded_once_at_first_use_and_keeps_to_the_instruction_set():
    first, path, second = output_of_loading(ATEN_CPU_CAPABILITY="default").split()
    assert first == second == "5.0"
    assert os.path.basename(path) == "libtensorglass_fft.so"


def test_without_the_library_a_transform_says_what_is_missing(tmp_path):
    with open("/proc/self/maps") as maps:
        core = next(line.split()[-1] for line in maps if "/libtensorglass.so" in line)
    moved = shutil.copy(core, tmp_path)
    preloads = f"{os.environ.get('LD_PRELOAD', '')} {moved}"
    output = output_of_loading(LD_PRELOAD=preloads, LD_LIBRARY_PATH="")
    assert output.count("Put it beside the program") == 2
    assert str(tmp_path.resolve() / "libtensorglass_fft.so") in output
