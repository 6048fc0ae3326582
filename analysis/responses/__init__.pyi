from .mapping import response_maps as response_maps
from .results import ResponseMaps as ResponseMaps
