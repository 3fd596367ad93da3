"""Emits an observer that keeps each access for native code to read once the instruction is over."""

from wavelane.engine.codegen.records import Record
from wavelane.engine.codegen.routines import Routine
from wavelane.engine.state import MOST_LANES, MOST_LOGGED_PIECES, AccessLog, Context, WaveState
from wavelane.semantics.language import CHUNK, U64, Pointer, counting


@Routine
def log_access(wave_at: Pointer, context_at: Pointer) -> None:
    context, lanes = Record(Context, context_at), Record(WaveState, wave_at).lanes
    request, log = context.request, Record(AccessLog, context.log)
    with counting(request.pieces) as index:
        piece = log.pieces[log.count.min(MOST_LOGGED_PIECES - 1)]
        log.count += 1
        piece.direction, piece.space, piece.scope = request.direction, request.space, request.scope
        piece.size, piece.enabled = request.size, request.enabled[index]
        with counting(lanes, CHUNK) as first:
            addresses = request.addresses.place_of(first + index * MOST_LANES).load(U64, CHUNK)
            piece.addresses.place_of(first).store(addresses)
