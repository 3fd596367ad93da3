"""From decoded instructions to the records by which the model times them."""
