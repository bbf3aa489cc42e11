# The build makes this module from halograph.h, with declare.py.
from typing import Any

ffi: Any
