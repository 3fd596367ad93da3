"""`wavelane disasm`."""

from typing import Annotated

import typer

from wavelane.cli.options import AsJson, CodeOptions, with_shared_options
from wavelane.report.json import write_json


@with_shared_options
def disasm(
    options: CodeOptions,
    with_source: Annotated[bool, typer.Option("--source", help="Show the source lines too.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the machine code, in LLVM's syntax."""
    from wavelane.cli.listing import list_code

    listing = list_code(options, with_source=with_source)
    if as_json:
        write_json(listing.to_dict())
    else:
        listing.show()
