"""The `wavelane` command."""

import sys

from wavelane.cli import process
from wavelane.cli.failures import report_failure


def main() -> int:
    arguments = sys.argv[1:]
    try:
        process.prepare()
        # Imported late, to come from the bytecode cache and to be open to Ctrl-C.
        from wavelane.cli.app import execute

        return execute(arguments)
    except KeyboardInterrupt as interrupt:
        return report_failure(interrupt, arguments)
    finally:
        process.finish()
