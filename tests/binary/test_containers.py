import os
import shutil
import subprocess
import tracemalloc
from pathlib import Path

import pytest

from tests.support import zig
from tests.support.code_objects import (
    bare_object,
    bundle,
    bundle_for,
    compressed,
    host_object,
    load,
    offload_package,
)
from wavelane.binary import find_code_objects, load_code_objects
from wavelane.errors import InputError, Unsupported
from wavelane.isa.targets import TARGETS

ROCRAND = Path("/usr/lib/x86_64-linux-gnu/librocrand.so.1")
BUNDLER = shutil.which("clang-offload-bundler") or shutil.which("clang-offload-bundler-22")
DROPPED_BY_LLVM = ("gfx940", "gfx941")
PROCESSORS = sorted(
    {name for target in TARGETS.values() for name in (target.name, *target.relatives)} - {*DROPPED_BY_LLVM}
)


def chosen(data: bytes, target: str) -> list[str]:
    return [code.built_for.target_id for code in load_code_objects(data, "file", TARGETS[target])]


def kernel_names(data: bytes, target: str) -> list[str]:
    return [name for code in load_code_objects(data, "file", TARGETS[target]) for name in code.kernels]


@pytest.mark.parametrize(
    "target_id", [*PROCESSORS, "gfx90a:xnack+", "gfx906:sramecc-:xnack-", "gfx942:sramecc+"]
)
def test_the_header_names_the_target(target_id):
    data = zig.assemble("s_endpgm", target_id)
    (found,) = find_code_objects(data, "file")
    assert (found.processor, found.target_id, found.data) == (target_id.split(":")[0], target_id, data)
    assert load(data).target.runs(found.processor)


def test_a_bundle_lists_its_code_objects():
    found = find_code_objects(bundle_for("gfx900", "gfx11-generic"), "file")
    assert {item.processor: item.data for item in found} == {
        "gfx900": bare_object("gfx900"),
        "gfx11-generic": bare_object("gfx11-generic"),
    }


@pytest.mark.parametrize(
    ("offered", "target", "expected"),
    [
        (("gfx11-generic", "gfx1101", "gfx1100"), "gfx1100", "gfx1100"),
        (("gfx11-generic", "gfx1101", "gfx900"), "gfx1100", "gfx1101"),
        (("gfx1101", "gfx11-generic"), "gfx1151", "gfx11-generic"),
        (("gfx90a:xnack+", "gfx90a:xnack-"), "gfx90a", "gfx90a:xnack-"),
        (("gfx90a:xnack+", "gfx900"), "gfx90a", "gfx90a:xnack+"),
        (("gfx90a:sramecc-", "gfx90a:sramecc+"), "gfx90a", "gfx90a:sramecc+"),
    ],
)
def test_the_best_match_is_chosen(offered, target, expected):
    assert chosen(bundle_for(*offered), target) == [expected]


def test_a_file_for_other_targets_lists_them():
    with pytest.raises(InputError, match=r"^file: holds no code for gfx942, only for gfx1100, gfx900$"):
        chosen(bundle_for("gfx900", "gfx1100"), "gfx942")


def test_without_a_target_the_file_must_hold_one_processor():
    assert load(bundle_for("gfx90a:xnack+", "gfx90a:xnack-")).processor == "gfx90a"
    with pytest.raises(InputError, match="gfx1100, gfx900; choose a GPU"):
        load(bundle_for("gfx900", "gfx1100"))


@pytest.mark.parametrize("method", ["zlib", "zstd"])
@pytest.mark.parametrize("version", [1, 2, 3])
def test_compressed_bundles_may_follow_each_other(version, method):
    first, second = (compressed(bundle_for("gfx900", name=name), version, method) for name in ("one", "two"))
    assert kernel_names(first + second + bytes(100) + first, "gfx900") == ["one", "two", "one"]


@pytest.mark.skipif(not BUNDLER, reason="needs clang-offload-bundler")
@pytest.mark.parametrize("version", ["2", "3"])
def test_a_bundle_compressed_by_clang(tmp_path, version):
    (tmp_path / "code").write_bytes(bare_object("gfx900"))
    command = [BUNDLER, "-type=o", "-compress", f"-input={os.devnull}", "-input=code", "-output=bundle"]
    command.append("-targets=host-x86_64-unknown-linux-gnu-,hipv4-amdgcn-amd-amdhsa--gfx900")
    subprocess.run(
        command, cwd=tmp_path, check=True, env=os.environ | {"COMPRESSED_BUNDLE_FORMAT_VERSION": version}
    )
    assert load((tmp_path / "bundle").read_bytes()).data == bare_object("gfx900")


@pytest.mark.parametrize("method", ["zlib", "zstd"])
def test_decompression_stops_at_the_stated_size(method):
    data = compressed(bytes(120 << 20), 3, method, stated_size=1000)
    tracemalloc.start()
    with pytest.raises(InputError, match="stated 1000 bytes"):
        load(data)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 100 << 20


def test_a_huge_stated_size_is_refused():
    with pytest.raises(InputError, match="limit of 2 GiB"):
        load(compressed(b"x", 3, "zstd", stated_size=1 << 40))


def test_a_wrong_checksum_is_refused():
    data = bytearray(compressed(bundle_for("gfx900"), 3, "zstd"))
    data[24] ^= 1
    with pytest.raises(InputError, match="checksum"):
        load(bytes(data))


@pytest.mark.parametrize("linked", [False, True])
def test_a_host_file_gives_one_code_object_from_each_bundle_that_has_the_target(linked):
    host = host_object(
        bundle_for("gfx900", "gfx1100", name="one"),
        bundle_for("gfx1100", name="two"),
        compressed(bundle_for("gfx900", name="three"), 2, "zstd"),
    )
    data = zig.link(host) if linked else host
    assert kernel_names(data, "gfx900") == ["one", "three"]
    assert kernel_names(data, "gfx1100") == ["one", "two"]


def test_packages_of_the_new_offload_driver():
    packages = [
        offload_package(bare_object(target_id, name))
        for name in ("one", "two")
        for target_id in ("gfx90a:xnack+", "gfx90a:xnack-")
    ]
    assert kernel_names(host_object(*packages, section=".llvm.offloading"), "gfx90a") == ["one", "two"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"__global__ void kernel() {}", "not a code object"),
        (bundle({}), "no code for an AMD GPU"),
    ],
)
def test_other_files_are_refused(data, cause):
    with pytest.raises(InputError, match=f"^test.hsaco: .*{cause}"):
        load(data)


def test_a_host_file_without_kernels_is_refused():
    with pytest.raises(InputError, match="no code for an AMD GPU"):
        load(host_object(b"data", section=".other"))


def test_bitcode_is_unsupported():
    bitcode = zig.opencl("kernel void nothing() {}", "gfx900", "-emit-llvm")
    relocatable = host_object(bitcode, section="__CLANG_OFFLOAD_BUNDLE__hip-amdgcn-amd-amdhsa--gfx900")
    for data in (bitcode, bundle({"gfx900": bitcode}), relocatable):
        with pytest.raises(Unsupported, match="bitcode"):
            load(data)


@pytest.mark.parametrize(
    ("triple", "processor", "cause"),
    [
        ("r600--", "cypress", "cypress"),
        ("amdgcn-mesa-mesa3d", "gfx900", "HSA"),
        ("amdgcn-amd-amdhsa", "gfx810", "gfx810"),
    ],
)
def test_code_for_other_processors_and_runtimes_is_unsupported(triple, processor, cause):
    command = ["clang", "-target", triple, f"-mcpu={processor}", "-nogpulib", "-c", "empty.ll"]
    with pytest.raises(Unsupported, match=cause):
        load(zig.run(command, {"empty.ll": b""}))


@pytest.mark.parametrize(("abi_version", "version"), [(0, 2), (5, 7)])
def test_other_versions_are_unsupported(abi_version, version):
    data = bytearray(bare_object("gfx900"))
    data[8] = abi_version
    with pytest.raises(Unsupported, match=f"version {version} cannot be loaded, only 3 to 6"):
        load(bytes(data))


@pytest.mark.skipif(not ROCRAND.exists(), reason="needs Debian's librocrand1")
def test_every_kernel_of_a_real_library_loads():
    data = ROCRAND.read_bytes()
    processors = {found.processor for found in find_code_objects(data, "rocrand")}
    assert processors >= {"gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx1030"}
    for code in load_code_objects(data, "rocrand", TARGETS["gfx90a"]):
        assert len(code.image(1 << 40)) == code.image_size
        assert {kernel.name.rpartition("::")[2] for kernel in code.kernels.values()} >= {"generate_kernel"}
        assert all(parameter.type_name for kernel in code.kernels.values() for parameter in kernel.parameters)
