from .backends import this_system as this_system
from .device import is_camera as is_camera
from .live import LivePair as LivePair
from .live import Tally as Tally
from .recording import check_take as check_take
