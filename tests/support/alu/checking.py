"""Runs the instructions that some rules cover, and compares every register with what the rules say."""

import re

import numpy as np

from tests.support.alu.bench import EXEC, VCC, bench, generation, to_mask
from tests.support.alu.numbers import DEFAULT_MODE, FLAG
from tests.support.alu.rules import cases_of
from tests.support.alu.spelling import RESULT_SGPR, RESULT_VGPR, lines_of
from wavelane.isa import TARGETS

# For rules to use as constants.
KNOWN_SGPRS = {40: 0x4049_3C01, 41: 0xC010_4200}
_VGPRS, _SGPRS = 132, 32
_GFX9_KEEPS_HIGH_HALF = (
    r"v_(mac|madak|madmk|mad|fma|div_fixup|min3|max3|med3|bitop3)_[fiub]16|v_(add|sub)_i16"
    r"|v_(mad|fma)_mixlo_f16|v_ashr_pk_.*|v_cvt_(pk|sr|scalef32)_.*"
)
# A scalar instruction runs one case at a time, so these get them all and other targets a share.
_THOROUGH_TARGETS = ("gfx900", "gfx1250")
_SHARES = 5


def check(rules, target, mode=DEFAULT_MODE, wave_size=None):
    wave_size = wave_size or TARGETS[target].default_wave_size
    lines = [line for rule in rules for line in lines_of(rule, target, wave_size)]
    assert lines, f"{target} has none of these instructions"
    failures = {}
    with bench(target, [line.text for line in lines], mode, wave_size) as wave:
        wave.scramble(_VGPRS)
        wave.s[list(KNOWN_SGPRS)] = list(KNOWN_SGPRS.values())
        for line in lines:
            run = _ScalarRun if line.is_scalar else _VectorRun
            try:
                run(wave, line, target, mode).check()
            except AssertionError as failure:
                failures.setdefault(line.mnemonic, f"{line.text}: {str(failure).splitlines()[0]}")
    assert not failures, "\n".join(["", *failures.values()])


def _bits(dwords):
    return int.from_bytes(np.ascontiguousarray(dwords).tobytes(), "little")


def _field(kind):
    """The bits of its registers that a value covers."""
    return np.uint32(((1 << min(kind.bits, 32)) - 1) << kind.shift)


class _Run:
    def __init__(self, wave, line, target, mode):
        self.wave, self.line, self.target = wave, line, target
        self.mode = mode if line.rule.denormals is None else mode.with_denormals(line.rule.denormals)
        self.cases = cases_of(line.rule, line.signature, line.constants, target, self.mode)

    def check_result(self, index, case, dwords):
        kind, value = self.line.signature.results[index], self.cases.values[case][index]
        bits = _bits(dwords) >> kind.shift & (1 << kind.bits) - 1
        assert kind.accepts(bits, value, self.mode, self.line.rule.ulps), (
            f"{self.cases.arguments[case]} gave {bits:#x} ({kind.decode(bits)}), "
            f"not {kind.encode(value, self.mode):#x}"
        )


class _VectorRun(_Run):
    def check(self):
        """Every case with all lanes active, if the destination is apart, and some with half of them."""
        starts = range(0, len(self.cases.values), self.wave.lanes)
        if self.line.destination == RESULT_VGPR:
            for start in starts:
                self._check_wave(start, self.wave.activate())
        self._check_wave(starts[-1], self.wave.activate(0.5))

    def _check_wave(self, start, active):
        wave, line, chosen = self.wave, self.line, slice(start, start + self.wave.lanes)
        self._load(chosen)
        expected, masks = wave.v[:_VGPRS].copy(), {VCC: wave.mask(VCC), EXEC: wave.mask(EXEC)}
        wave.run(line.text)
        for index, kind in enumerate(line.signature.results):
            outputs = self.cases.outputs[index][:, chosen]
            if kind is FLAG:
                written = [VCC] * line.writes_vcc + [EXEC] * bool(re.match("v_cmps?x", line.mnemonic))
                masks |= dict.fromkeys(written, to_mask(outputs[0] & active))
                continue
            rows = slice(line.destination, line.destination + kind.dwords)
            actual, field = wave.v[rows], _field(kind)
            for lane in np.flatnonzero((actual & field != outputs).any(axis=0) & active):
                self.check_result(index, start + lane, actual[:, lane])
            rest = expected[rows] & ~field if self._keeps_other_half(kind) else 0
            expected[rows] = np.where(active, actual & field | rest, expected[rows])
        for register, mask in masks.items():
            lane = (wave.mask(register) ^ mask).bit_length() - 1
            assert lane < 0, f"s{register} is wrong for {self.cases.arguments[start + lane]}"
        assert np.array_equal(wave.v[:_VGPRS], expected), "bits outside the result are wrong"

    def _load(self, chosen):
        wave = self.wave
        wave.set_mask(VCC, 0x5A5A_5A5A_5A5A_5A5A)
        for index, kind in enumerate(self.line.signature.sources):
            dwords = self.cases.inputs[index][:, chosen]
            if kind is FLAG:
                wave.set_mask(VCC, to_mask(dwords[0]))
            elif (first := self.line.registers.get(index)) is not None:
                noise = wave.v[_VGPRS - 1] & ~_field(kind)
                wave.v[first : first + kind.dwords] = dwords | noise
        if self.line.signature.old is None:
            wave.v[RESULT_VGPR] = wave.v[_VGPRS - 2]

    def _keeps_other_half(self, kind):
        if kind.shift or generation(self.target) >= 10:
            return True
        return generation(self.target) == 9 and bool(re.fullmatch(_GFX9_KEEPS_HIGH_HALF, self.line.mnemonic))


class _ScalarRun(_Run):
    def check(self):
        count = len(self.cases.values)
        if self.line.destination != RESULT_SGPR:
            chosen = range(count - 4, count)
        elif self.target in _THOROUGH_TARGETS:
            chosen = range(count)
        else:
            chosen = range(list(TARGETS).index(self.target) % _SHARES, count, _SHARES)
        self.wave.set_mask(EXEC, 0)
        before, flags = self._states(count)
        after, new_flags = before.copy(), flags.copy()
        wave, text = self.wave, self.line.text
        for case in chosen:
            wave.s[:_SGPRS], wave.state.scc = before[case], flags[case]
            wave.run(text)
            after[case], new_flags[case] = wave.s[:_SGPRS], wave.state.scc
        self._compare(np.array(chosen), before, after, flags, new_flags)

    def _states(self, count):
        """The SGPRs and SCC to start each case with."""
        registers = self.wave.rng.integers(0, 2**32, (count, _SGPRS), np.uint32)
        flags = self.wave.rng.integers(0, 2, count).tolist()
        for index, kind in enumerate(self.line.signature.sources):
            dwords = self.cases.inputs[index].T
            if kind is FLAG:
                flags = dwords[:, 0].tolist()
            elif (first := self.line.registers.get(index)) is not None:
                columns = slice(first, first + kind.dwords)
                registers[:, columns] = registers[:, columns] & ~_field(kind) | dwords
        return registers, flags

    def _compare(self, chosen, expected, actual, flags, new_flags):
        for index, kind in enumerate(self.line.signature.results):
            outputs = self.cases.outputs[index].T
            if kind is FLAG:
                flags = outputs[:, 0].tolist()
                continue
            columns = slice(self.line.destination, self.line.destination + kind.dwords)
            for case in chosen[(actual[chosen, columns] != outputs[chosen]).any(axis=1)]:
                self.check_result(index, case, actual[case, columns])
            expected[:, columns] = actual[:, columns] & _field(kind)
        wrong = [case for case in chosen if flags[case] != new_flags[case]]
        assert not wrong, f"SCC is wrong for {self.cases.arguments[wrong[0]]}"
        assert np.array_equal(actual[chosen], expected[chosen]), "bits outside the result are wrong"
