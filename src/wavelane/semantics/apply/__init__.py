"""What surrounds an instruction's arithmetic: operands, modifiers, EXEC, SDWA and DPP, each in one place."""
