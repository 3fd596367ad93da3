"""TeraScale's instructions, as the steps into which `isa.terascale` takes them apart."""
