"""The ways of turning blocks into counts. A new one is a module with a `Protocol`, listed here."""

from scoring.protocols.base import Inputs, Outcome, Protocol
from scoring.protocols.blocks import BLOCKS, BLOCKS_AUTO
from scoring.protocols.deteval import DETEVAL, ICDAR2013
from scoring.protocols.iou import IOU

__all__ = ["PROTOCOLS", "Inputs", "Outcome", "Protocol"]

PROTOCOLS = {protocol.name: protocol for protocol in (BLOCKS, BLOCKS_AUTO, IOU, DETEVAL, ICDAR2013)}
