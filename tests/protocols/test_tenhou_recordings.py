"""Real games recorded over TCP, replayed through the client."""

import tarfile
from collections import Counter
from functools import reduce
from operator import or_

from machiyomi.game.events import Discard, Reason
from machiyomi.game.scoring.settlement import noten_deltas
from machiyomi.game.tiles import tile_of_id
from machiyomi.protocols.client import Client
from machiyomi.protocols.tenhou import Login, TenhouSession
from machiyomi.protocols.tenhou_wire import PLAY, Offer, XmlCodec, numbers, offer_of


class LastMove:
    def choose(self, seat, moves):
        return moves[-1]


def recordings(real_data):
    with tarfile.open(real_data / "wire" / "games.tar.xz") as archive:
        for member in archive:
            if member.isfile():
                yield member.name, archive.extractfile(member).read().decode().splitlines()


def replay(name, lines, totals):
    codec, client = XmlCodec(), Client(LastMove())
    session = TenhouSession(client, codec, Login())
    for number, line in enumerate(lines, 1):
        for element in codec.read(line[4:]) if line.startswith("Get:") else ():
            tag, attributes = element
            where = f"{name}:{number}"
            play = PLAY.fullmatch(tag)
            if play and play[1] == "D":
                tile_id = int(play[2])
                assert tile_id in session.hand, where
                legal = {move.tile for move in client.legal_moves() if type(move) is Discard}
                # The server let the recorded bot get away with swap calls; ours makes none.
                swaps = bool(client.seat.banned >> tile_id // 4 & 1)
                assert (tile_of_id(tile_id) in legal) != swaps, where
                totals["swaps"] += swaps
                totals["discards"] += 1
            answers = session.receive(element)
            totals[tag] += 1
            if not client.events:
                continue
            assert sorted(map(tile_of_id, session.hand)) == sorted(client.seat.tiles), where
            if play or tag == "N":
                offered = Offer(int(attributes.get("t", 0)))
                ours = reduce(or_, map(offer_of, client.legal_moves()), Offer(0))
                assert ours == offered, where
                assert answers or not offered, where
                totals["offers"] += bool(offered)
                totals["positions"] += 1
            elif tag == "RYUUKYOKU" and client.events[-1].reason is Reason.EXHAUSTED:
                assert client.seat.table.tiles_left == 0, where
                assert noten_deltas(client.events[-1].tenpai) == client.events[-1].deltas, where
            elif tag == "AGARI" and attributes["who"] == "0":
                assert {*session.hand, int(attributes["machi"])} == set(numbers(attributes, "hai"))
    assert session.client.final_scores[client.view.index] == 100 * int(
        attributes["owari"].split(",")[0]
    )
    totals["games"] += 1


def test_every_recorded_discard_is_held_and_every_offer_agrees(real_data, caplog):
    totals = Counter()
    for name, lines in recordings(real_data):
        replay(name, lines, totals)
    assert not caplog.records
    counted = [
        totals[each] for each in ("games", "REINIT", "offers", "discards", "positions", "swaps")
    ]
    assert counted == [205, 5, 7361, 25886, 208406, 2]
