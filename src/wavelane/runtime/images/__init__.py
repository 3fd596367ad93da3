"""Images and samplers, as the host makes them."""

from wavelane.runtime.images.image import Image, image_of, unset_image
from wavelane.runtime.images.sampler import Sampler

__all__ = ["Image", "Sampler", "image_of", "unset_image"]
