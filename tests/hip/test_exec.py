"""`wavelane exec`: statuses, reports, and what is left behind."""

import json
import os
import re
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import numpy as np
import pytest

import wavelane as wl
from tests.support.command_line import COMMAND, wavelane, wavelane_process

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")

CLIENT = (Path(__file__).parent / "programs/client.py").read_text()
KERNELS = """
extern "C" __global__ void count(int* total) { atomicAdd(total, 1); }
extern "C" __global__ void slow(float* x) {
  for (int i = 0; i < 500; i++) x[threadIdx.x] = sinf(x[threadIdx.x]);
}
extern "C" __global__ void copy(int* to, const int* from) { to[threadIdx.x] = from[threadIdx.x]; }
extern "C" __global__ void endless(volatile int* x) { for (;;) *x += 1; }
extern "C" __global__ void speak(int* x) { printf("kernel\\n"); assert(*x == 1); }
"""
ASSERT, NOT_SUPPORTED, ILLEGAL_ADDRESS = 710, 801, 700


@pytest.fixture(autouse=True)
def in_folder_with_kernels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    Path("kernels.hsaco").write_bytes(
        wl.Gpu("vega64").compile(source=KERNELS, language="hip").build.code_object
    )


def command(script, *options):
    return ["exec", "--gpu", "vega64", *options, "--", sys.executable, "-c", CLIENT + textwrap.dedent(script)]


def execute(script, *options):
    return wavelane_process(*command(script, *options))


def survivors():
    """Processes that have this test's folder as their TMPDIR."""
    mark, found = f"TMPDIR={os.environ['TMPDIR']}\0".encode(), []
    for environment in Path("/proc").glob("[0-9]*/environ"):
        try:
            found += [environment.parent.name] * (mark in environment.read_bytes())
        except OSError:
            continue
    return found


def assert_nothing_is_left():
    assert survivors() == []
    assert list(Path(os.environ["TMPDIR"]).iterdir()) == []


def test_the_program_keeps_its_arguments_input_output_and_status():
    script = "import sys; print(sys.argv[1:], input()); sys.exit(7)"
    outcome = wavelane_process(
        "exec", "--gpu", "vega64", sys.executable, "-c", script, "--check", "--", input="in"
    )
    assert outcome == (7, "['--check', '--'] in\n", "")


def test_a_missing_function_fails_and_is_named_once():
    outcome = execute("print([hip.hipGraphCreate(None, 0) for _ in range(3)], hip.hipGetLastError())")
    assert outcome.out == f"{[NOT_SUPPORTED] * 3} {NOT_SUPPORTED}\n"
    assert outcome.err.count("hipGraphCreate") == 1


def test_a_fault_gives_a_code_and_a_message():
    outcome = execute("print(launch('copy', allocate(8), allocate(256)), hip.hipDeviceSynchronize())")
    assert outcome.out == f"0 {ILLEGAL_ADDRESS}\n"
    assert re.search(r"copy wrote 4 bytes .* past the end of allocation 1 .*argument 0 \(to\)", outcome.err)


def test_printing_and_assertions():
    outcome = execute("""
        x, libc = allocate(4), ctypes.CDLL(None)
        libc.puts(b"before")
        hip.hipMemsetD32(x, 1, c_size_t(1)), launch("speak", x, size=1)
        hip.hipMemsetD32(x, 0, c_size_t(1)), launch("speak", x, size=1)
        libc.printf(b"%d\\n", hip.hipDeviceSynchronize())
    """)
    assert outcome.out == f"before\nkernel\n{ASSERT}\n"
    assert "the assertion `*x == 1`" in outcome.err


def test_the_profile_lists_kernels_by_time_and_events_give_the_same():
    script = """
        start, stop, milliseconds = c_void_p(), c_void_p(), ctypes.c_float()
        hip.hipEventCreate(byref(start)), hip.hipEventCreate(byref(stop))
        launch("count", allocate(4)), launch("count", allocate(4))
        hip.hipEventRecord(start, None), launch("slow", allocate(256)), hip.hipEventRecord(stop, None)
        hip.hipEventElapsedTime(byref(milliseconds), start, stop)
        print(milliseconds.value)
    """
    outcome = execute(script, "--profile", "--report", "times.json").succeeded()
    assert re.search(r"3 kernel launches on .*\nkernel.*\nslow +1 .*\ncount +2 ", outcome.err)
    direct = wl.Gpu("vega64").load("kernels.hsaco")["slow"].profile(1, 64, [np.zeros(64, np.float32)])
    slowest, _ = json.loads(Path("times.json").read_text())["kernels"]
    assert (
        float(outcome.out) / 1000
        == pytest.approx(slowest["seconds"])
        == pytest.approx(direct.seconds, rel=0.02)
    )


def test_the_checker_knows_which_bytes_were_copied_in():
    def check(written, *options):
        script = f"""
            source = allocate(256)
            hip.hipMemcpyHtoD(source, bytes(256), c_size_t({written}))
            launch("copy", allocate(256), source), launch("copy", allocate(256), source)
        """
        return execute(script, "--check", *options)

    assert "No findings" in check(256).succeeded().err
    outcome = check(252, "--sarif", "found.sarif")
    assert (outcome.status, outcome.err.count("uninitialized: copy"), "(2 times)" in outcome.err) == (
        1,
        1,
        True,
    )
    assert len(json.loads(Path("found.sarif").read_text())["runs"][0]["results"]) == 1
    assert "1 suppressed" in check(252, "--suppress", "uninitialized@copy").succeeded().err


def test_a_forked_child_gets_a_gpu_of_its_own():
    outcome = execute("""
        import os
        total = allocate(4)
        launch("count", total)
        if os.fork() == 0:
            own = allocate(4)
            launch("count", own, groups=3)
            print(fetch(own), flush=True)
            os._exit(0)
        os.wait()
        print(fetch(total))
        try:
            os.wait()
        except ChildProcessError:
            print("no other child")
    """)
    assert outcome.out == "192\n64\nno other child\n"
    assert_nothing_is_left()


def test_a_crash_leaves_nothing():
    assert execute("allocate(1 << 20); ctypes.string_at(0)").status == 128 + signal.SIGSEGV
    assert_nothing_is_left()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_ends_an_endless_kernel(number):
    script = """
        import signal
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        x = allocate(4)
        print("launching", flush=True)
        launch("endless", x)
    """
    with subprocess.Popen(
        [*COMMAND, *command(script)], stdout=subprocess.PIPE, start_new_session=True
    ) as process:
        assert process.stdout.readline() == b"launching\n"
        process.send_signal(number)
        process.wait(60)
    if number != signal.SIGKILL:
        assert process.returncode == 128 + number
        assert_nothing_is_left()
    deadline = time.monotonic() + 30
    while survivors() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert survivors() == []


def test_conversions_of_halves_agree_with_numpy():
    outcome = execute("""
        import numpy as np
        hip.__gnu_h2f_ieee.restype, hip.__gnu_f2h_ieee.restype = ctypes.c_float, ctypes.c_uint16
        halves = np.arange(1 << 16, dtype=np.uint16)
        widened = np.array([hip.__gnu_h2f_ieee(each) for each in halves.tolist()], np.float32)
        np.testing.assert_array_equal(widened, halves.view(np.float16))
        numbers = widened[~np.isnan(widened)]
        with np.errstate(all="ignore"):
            singles = np.concatenate([numbers, (numbers[1:] + numbers[:-1]) / 2, numbers * 1.0003])
            narrowed = np.array([hip.__gnu_f2h_ieee(ctypes.c_float(each)) for each in singles], np.uint16)
            np.testing.assert_array_equal(narrowed, singles.astype(np.float16).view(np.uint16))
    """)
    outcome.succeeded()


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["--gpu", "mi301x", "--", "true"], "did you mean"),
        (["--gpu", "mi300x", "--", "./absent"], "cannot run ./absent"),
        (["--gpu", "mi300x", "--profile", "--check", "--", "true"], "choose"),
        (["--gpu", "mi300x", "--sarif", "x", "--", "true"], "--check is needed"),
        (["--gpu", "mi300x", "--devices", "65", "--", "true"], "at most 64"),
        (["--", "true"], "--gpu"),
    ],
)
def test_bad_input(arguments, phrase):
    wavelane("exec", *arguments).assert_refused(phrase)


STREAMS = """
    def new(create, *flags):
        handle = c_void_p()
        assert create(byref(handle), *flags) == 0
        return handle

    def milliseconds(work):
        start, stop, elapsed = new(hip.hipEventCreate), new(hip.hipEventCreate), ctypes.c_float()
        hip.hipEventRecord(start, None)
        work()
        hip.hipEventRecord(stop, None)
        assert hip.hipEventSynchronize(stop) == hip.hipEventElapsedTime(byref(elapsed), start, stop) == 0
        return elapsed.value

    first, second = new(hip.hipStreamCreate), new(hip.hipStreamCreate)
    x, y = allocate(1 << 24), allocate(256)
"""


def test_streams_overlap_under_profile_and_the_null_stream_orders_them():
    script = """
    for streams in ([first], [first, second], [first, first], [first, None, second]):
        print(milliseconds(lambda: [launch("slow", x, stream=each) for each in streams]))
    """
    outcome = execute(STREAMS + script, "--profile", "--html", "page.html", "--trace", "trace").succeeded()
    alone, beside, in_order, through_null = map(float, outcome.out.split())
    assert [beside / alone, in_order / alone, through_null / alone] == pytest.approx([1, 2, 3], rel=0.1)
    assert "stream 2" in Path("page.html").read_text()
    assert b"null stream" in Path("trace").read_bytes()


def test_a_copy_takes_the_link_s_time_and_hides_behind_a_kernel():
    script = """
    pinned = new(hip.hipHostMalloc, c_size_t(1 << 24), 0)
    copy = lambda size: hip.hipMemcpyHtoDAsync(x, pinned, c_size_t(size), first)
    print(milliseconds(lambda: copy(1 << 24)), milliseconds(lambda: launch("slow", y, stream=second)))
    print(milliseconds(lambda: [copy(1 << 20), launch("slow", y, stream=second)]))
    """
    copy, kernel, both = map(float, execute(STREAMS + script, "--profile").succeeded().out.split())
    assert 0.8 * 15.75 < (1 << 24) / copy / 1e6 < 15.75  # GB/s of PCIe 3.0 x16
    assert kernel > copy / 16
    assert both == pytest.approx(kernel, rel=0.05)


def test_queued_work_is_done_for_a_program_that_never_waits():
    script = """
    import time
    flag = new(hip.hipHostMalloc, c_size_t(4), 0)
    launch("count", flag, stream=first)
    while not c_int.from_address(flag.value).value:
        time.sleep(0.01)
    launch("count", flag, stream=second)
    """
    assert "2 kernel launches" in execute(STREAMS + script, "--profile").succeeded().err


def test_a_queued_fault_is_the_error_of_the_next_wait():
    script = """
    print(launch("copy", c_void_p(), x, stream=first), hip.hipStreamSynchronize(first))
    """
    outcome = execute(STREAMS + script, "--profile").succeeded()
    assert outcome.out.split() == ["0", str(ILLEGAL_ADDRESS)]
    assert "through a null pointer" in outcome.err
