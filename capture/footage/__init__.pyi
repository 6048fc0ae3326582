from .images import read_grey as read_grey
from .images import read_image as read_image
from .track import ArrayTrack as ArrayTrack
