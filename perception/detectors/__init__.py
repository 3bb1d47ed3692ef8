"""Models that turn phrases or boxes into masks.

Importing this package loads none of them.
"""

from planproof.perception.detectors.choice import open_detector
from planproof.perception.detectors.detector import Detector, Found, finds_objects
from planproof.perception.detectors.naming import Named, named

__all__ = ["Detector", "Found", "Named", "finds_objects", "named", "open_detector"]
