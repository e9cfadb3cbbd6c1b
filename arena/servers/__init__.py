"""A practice server: a visitor against three built-in agents, on any protocol of `connect`."""

from enum import StrEnum


class Dialect(StrEnum):
    TENHOU = "tenhou"
    TENHOU_WS = "tenhou-ws"
    MJSONP = "mjsonp"
    RIICHILAB = "riichilab"
