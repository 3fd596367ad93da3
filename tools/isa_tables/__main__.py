"""Rewrites src/wavelane/isa/tables/gfx*.txt. It takes a minute or two."""

import gc
from functools import cache

from tools.isa_tables.analogy import by_analogy
from tools.isa_tables.sweep import Finding, sweep
from tools.isa_tables.writer import rows_from, table_text
from wavelane.isa.dialect import TABLES, load_dialect
from wavelane.isa.targets import TARGETS

# LLVM has no disassembler for these, so they are modelled on a target for which it has.
_MODELS = {"gfx600": "gfx803", "gfx702": "gfx803"}


@cache
def _findings(name: str) -> list[Finding]:
    return by_analogy(TARGETS[name], _findings(_MODELS[name])) if name in _MODELS else sweep(TARGETS[name])


def main() -> None:
    gc.set_threshold(100_000)  # thousands of investigations are alive at once
    for name in TARGETS:
        *ancestors, _ = load_dialect(name).lineage
        rows = rows_from(_findings(name))
        inherited = rows_from(_findings(ancestors[-1])) if ancestors else {}
        (TABLES / f"{name}.txt").write_text(table_text(rows, inherited), encoding="utf-8")
        print(f"{name}: {len(rows)} mnemonics in {len(_findings(name))} forms")


if __name__ == "__main__":
    main()
