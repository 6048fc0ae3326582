from .images import is_image as is_image
from .images import read_grey as read_grey
from .images import read_image as read_image
from .streaming import chosen_pairs as chosen_pairs
from .track import ArrayTrack as ArrayTrack
