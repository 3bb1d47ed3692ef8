"""Ten simulated devices with four tasks each, for the code method."""

from planproof.evaluation.suites.devices import (
    espresso,
    greenhouse,
    lamp,
    lift,
    microwave,
    pipettor,
    plotter,
    printer,
    radio,
    washer,
)
from planproof.evaluation.suites.devices.device import Device

_MODULES = (
    espresso,
    greenhouse,
    lamp,
    lift,
    microwave,
    pipettor,
    plotter,
    printer,
    radio,
    washer,
)
DEVICES: tuple[Device, ...] = tuple(module.DEVICE for module in _MODULES)
