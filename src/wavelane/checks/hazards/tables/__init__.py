"""A row for each rule: the earlier instruction, the later one, the distance, its measure, the targets."""

from wavelane.checks.hazards.tables import matrix, rdna, wait_states

RULES = (*wait_states.RULES, *matrix.RULES, *rdna.RULES)
