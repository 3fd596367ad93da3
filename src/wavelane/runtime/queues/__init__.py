"""Work that is asked for now and done later: queues, their operations, and timing them together."""

from wavelane.runtime.queues.operations import Event, Operation
from wavelane.runtime.queues.queue import Queue
from wavelane.runtime.queues.timeline import Timeline

__all__ = ["Event", "Operation", "Queue", "Timeline"]
