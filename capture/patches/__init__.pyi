from .array_files import pixel_shape as pixel_shape
from .extraction import plan_extraction as plan_extraction
