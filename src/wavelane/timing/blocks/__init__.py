"""The blocks of a compute unit and around it, as native functions over `timing.records`."""
