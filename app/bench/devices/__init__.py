"""Ten simulated devices with four tasks each, for the code method."""

from . import espresso, greenhouse, lamp, lift, microwave, pipettor, plotter, printer, radio, washer
from .device import Device

_MODULES = (espresso, greenhouse, lamp, lift, microwave, pipettor, plotter, printer, radio, washer)
DEVICES: tuple[Device, ...] = tuple(module.DEVICE for module in _MODULES)
