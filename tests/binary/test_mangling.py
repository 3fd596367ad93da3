import random

import pytest

from wavelane.binary.mangling import demangle

# The expected text is llvm-cxxfilt's, without the return type.
SIGNATURES = {
    "_Z5saxpyfPKfPfi": "saxpy(float, float const*, float*, int)",
    "_Z4nonev": "none()",
    "_ZL6hiddenPi": "hidden(int*)",
    "_ZN12_GLOBAL__N_14fillEPjj": "(anonymous namespace)::fill(unsigned int*, unsigned int)",
    "_Z3addPKfS0_Pfm": "add(float const*, float const*, float*, unsigned long)",
    "_ZN2ns4scanIfLi256EEEvPKT_PS1_S1_": "ns::scan<float, 256>(float const*, float*, float)",
    "_Z4gemmILb1ELj16ELm2ElEvT2_PS0_": "gemm<true, 16u, 2ul, long>(long, long*)",
    "_ZN2ns4copyENS_4ViewIfEENS0_IdEES1_i": (
        "ns::copy(ns::View<float>, ns::View<double>, ns::View<float>, int)"
    ),
    "_Z5applyIJifEEvDpPT_DpS0_": "apply<int, float>(int*, float*, int, float)",
    "_Z5applyIJEEviDpT_": "apply<>(int)",
    "_Z4tileILi4EEv4TileIXT_EEf": "tile<4>(Tile<4>, float)",
    "_Z4rowsPA16_fRKi": "rows(float (*) [16], int const&)",
    "_Z3vecP15HIP_vector_typeIfLj4EES0_Dv2_fDF16_": (
        "vec(HIP_vector_type<float, 4u>*, HIP_vector_type<float, 4u>, float vector[2], _Float16)"
    ),
    "_Z4pairSt4pairIifEPS0_": "pair(std::pair<int, float>, std::pair<int, float>*)",
    "_Z4modeIL4Mode2EEvPVi": "mode<(Mode)2>(int volatile*)",
    "_Z6traitsI3BoxEvNT_4typeES2_": "traits<Box>(Box::type, Box::type)",
    "_ZN3BoxIiE3runEif": "Box<int>::run(int, float)",
}


@pytest.mark.parametrize("symbol", SIGNATURES)
def test_signatures_agree_with_llvm(symbol):
    signature = demangle(symbol)
    types = ", ".join(parameter.type_name for parameter in signature.parameters)
    assert f"{signature.full_name}({types})" == SIGNATURES[symbol]


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("_ZN12_GLOBAL__N_14fillEPjj", "fill"),
        ("_ZN3BoxIiE3runEif", "Box::run"),
        ("_ZL6hiddenPi.intern.1a2b", "hidden"),
    ],
)
def test_plain_names(symbol, name):
    assert demangle(symbol).name == name


@pytest.mark.parametrize(
    "symbol",
    [
        "_Z4eachIZ4mainEUliE_EvT_f",  # a lambda
        "_Z4eachIiEvDTplfp_fp_Ef",  # decltype
        "_Z4eachPFviEf",  # a function pointer
        "_Z4eachS5_f",  # a substitution that does not exist
        "_Z4each" + "P" * 5000 + "i",
    ],
    ids=lambda symbol: symbol[:30],
)
def test_the_name_survives_types_that_cannot_be_read(symbol):
    signature = demangle(symbol)
    assert (signature.name, signature.parameters) == ("each", None)


def test_a_name_that_doubles_at_each_step_is_given_up():
    steps = "".join(f"S_IS{digit}_S{digit}_E" for digit in "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")
    assert demangle(f"_Z1k1AIiE{steps}").parameters is None


def test_damaged_symbols_raise_nothing():
    generator = random.Random(1)
    alphabet = "".join(SIGNATURES) + "٣²"
    named = 0
    for _ in range(5000):
        letters = list(generator.choice(list(SIGNATURES)))
        letters[generator.randrange(2, len(letters))] = generator.choice(alphabet) * generator.randrange(3)
        named += demangle("".join(letters)) is not None
    assert 0 < named < 5000
