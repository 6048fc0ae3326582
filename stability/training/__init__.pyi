from .devices import choose_device as choose_device
