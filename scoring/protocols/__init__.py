"""The ways of turning blocks into counts. A new one is a module with a `Protocol`, listed here."""

from scoring.protocols.base import Inputs, Outcome, Protocol
from scoring.protocols.blocks import BLOCKS, BLOCKS_AUTO
from scoring.protocols.deteval import DETEVAL, ICDAR2013
from scoring.protocols.iou import IOU, MATCH_IOU
from scoring.protocols.tiou import TIOU

__all__ = ["MATCH_IOU", "PROTOCOLS", "Inputs", "Outcome", "Protocol", "protocol_with_key"]

PROTOCOLS = {protocol.name: protocol for protocol in (BLOCKS, BLOCKS_AUTO, IOU, TIOU, DETEVAL, ICDAR2013)}


def protocol_with_key(key: str) -> Protocol:
    name, _, threshold = key.partition("@")
    return PROTOCOLS[name].at(float(threshold or MATCH_IOU))
