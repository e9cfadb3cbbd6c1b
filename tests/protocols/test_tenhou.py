"""The client's state machine and codecs, without sockets."""

import json

import pytest

from machiyomi.agent.simple import GreedyAgent
from machiyomi.arena.play import play_game
from machiyomi.game.errors import MachiyomiError, MalformedLogError
from machiyomi.game.events import Call, CallType, Discard, Draw, NoWin, Riichi, Win
from machiyomi.game.mjlog_writer import HandWriter
from machiyomi.game.rules import Rules
from machiyomi.game.view import View, masked
from machiyomi.protocols.client import Client
from machiyomi.protocols.links import RefusedError
from machiyomi.protocols.tenhou import Login, TenhouSession
from machiyomi.protocols.tenhou_reinit import rebuild
from machiyomi.protocols.tenhou_wire import JsonCodec, XmlCodec, parse_game_type
from support.mahjongai_agent import Eager

TENPAI = "0,4,8,12,17,20,24,28,32,108,109,112,113"
"""123456789m, and pairs of east and south."""


class Wants:
    def __init__(self, kind):
        self.kind = kind

    def choose(self, seat, moves):
        return next((m for m in moves if self.kind in (type(m), getattr(m, "type", 0))), moves[-1])


def seated(hand, agent=None, oya=0, codec=None):
    session = TenhouSession(Client(agent or GreedyAgent()), codec or XmlCodec(), Login())
    tell(session, f'<INIT seed="0,0,0,1,1,104" ten="250,250,250,250" oya="{oya}" hai="{hand}"/>')
    return session


def tell(session, xml):
    return [answer for element in XmlCodec().read(xml) for answer in session.receive(element)]


def test_login_needs_no_challenge_and_queues_again_when_told():
    session = TenhouSession(Client(GreedyAgent()), XmlCodec(), Login("ID-1", 1234, 9))
    assert session.hello() == '<HELO name="ID-1" tid="f0" sx="M"/>'
    assert "ID-1" not in repr(session.login)
    assert tell(session, '<HELO uname="x"/>')[-1] == '<JOIN t="1234,9"/>'
    assert tell(session, '<LN n="1"/><REJOIN t="0,9,r"/>') == ['<JOIN t="0,9,r"/>']
    with pytest.raises(RefusedError, match="1003"):
        tell(session, '<ERR code="1003"/>')
    assert tell(session, '<GO type="9"/><TAIKYOKU oya="1"/>') == ["<GOK/>", "<NEXTREADY/>"]
    assert session.client.view.index == 3


@pytest.mark.parametrize(
    ("text", "mask"),
    [("0", 0), ("9", 9), ("0x89", 137), ("test-east", 0), ("ippan-south", 9),
     ("Joukyuu-East-fast", 0xC1), ("tokujou-south-nored-nokuitan", 0x2F)],
)  # fmt: skip
def test_game_types(text, mask):
    assert parse_game_type(text) == mask


@pytest.mark.parametrize("text", ["", "west", "east-south", "ippan-tokujou", "-1", "09", "25"])
def test_bad_game_types(text):
    with pytest.raises(MachiyomiError, match=r"not a game type|three-player"):
        parse_game_type(text)


def test_riichi_only_when_offered():
    assert tell(seated(TENPAI), "<T132/>") == ['<D p="132"/>']
    assert tell(seated(TENPAI), '<T132 t="32"/>') == ['<REACH hai="132"/>', '<D p="132"/>']


def test_on_a_websocket_riichi_waits_for_its_echo_and_ids_are_numbers():
    session = seated(TENPAI, codec=JsonCodec())
    assert tell(session, '<T132 t="32"/>') == ['{"tag":"REACH"}']
    [answer] = tell(session, '<REACH who="0" step="1"/><FURITEN show="1"/>')
    assert json.loads(answer) == {"tag": "D", "p": 132}


@pytest.mark.parametrize(
    ("wanted", "hand", "oya", "xml", "answer"),
    [
        (CallType.PON, TENPAI, 1, '<U/><E110 t="9"/>', '<N type="1" hai0="108" hai1="109"/>'),
        (CallType.CHI, TENPAI, 3, '<W/><g1 t="4"/>', '<N type="3" hai0="4" hai1="8"/>'),
        (None, TENPAI, 3, '<W/><g1 t="4"/>', "<N/>"),
        (Win, TENPAI, 1, '<U/><E110 t="9"/>', '<N type="6"/>'),
        (Win, TENPAI, 0, '<T110 t="48"/>', '<N type="7"/>'),
        (None, TENPAI, 1, '<U/><E135 t="8"/>', '<N type="6"/>'),
        (CallType.DAIMINKAN, "0,1,2,40,44,48,52,56,60,64,68,72,76", 2, '<V/><F3 t="3"/>',
         '<N type="2"/>'),
        (CallType.ANKAN, "1,2,3,40,44,48,52,56,60,64,68,72,76", 0, "<T0/>",
         '<N type="4" hai="0"/>'),
        (NoWin, "0,32,36,68,72,104,108,112,116,4,8,12,17", 0, '<T20 t="64"/>', '<N type="9"/>'),
        (Discard, "16,17,18,40,44,48,52,56,60,64,68,72,76", 0, "<T80/>", '<D p="17"/>'),
    ],
)  # fmt: skip
def test_every_answer(wanted, hand, oya, xml, answer):
    assert tell(seated(hand, Wants(wanted), oya), xml) == [answer]


def test_a_call_changes_the_hand_only_when_confirmed_and_a_kakan_leaves_it():
    session = seated(TENPAI, Wants(CallType.KAKAN), oya=1)
    tell(session, '<U/><E110 t="9"/>')
    assert len(session.hand) == 13
    pon = (27 * 3 + 2) << 9 | 3 << 5 | 0x8 | 1
    assert tell(session, f'<N who="0" m="{pon}"/>') == ['<D p="112"/>']
    assert tell(session, "<D112/><U/><e40/><V/><f41/><W/><g42/><T111/>") == [
        '<N type="5" hai="111"/>'
    ]
    assert tell(session, f'<N who="0" m="{pon ^ 0x18}"/>') == []
    assert len(session.hand) == len(session.client.seat.tiles) == 10
    assert tell(session, "<T135/>") == ['<D p="135"/>']


def test_only_a_ron_answers_a_kakan():
    session = seated("0,4,36,40,44,48,53,56,60,64,68,112,113", Wants(Win), oya=2)
    pon = 2 * 3 << 9 | 3 << 5 | 0x8 | 3
    tell(session, f'<V/><F8/><N who="3" m="{pon}"/><G135/><T134/><D134/><U/><e133/><V/><f132/><W/>')
    assert tell(session, f'<N who="3" m="{pon ^ 0x18}" t="8"/>') == ['<N type="6"/>']
    assert {type(move).__name__ for move in session.client.legal_moves()} == {"Win", "Pass"}


def test_the_game_ends_on_owari_with_absolute_seats():
    session = seated(TENPAI, oya=1)
    result = '<RYUUKYOKU type="kaze4" sc="250,0,250,0,250,0,250,0"'
    assert tell(session, f'{result}/><PROF add=""/>') == ["<NEXTREADY/>"]
    assert session.client.final_scores is None
    assert tell(session, f'{result} owari="100,-40,200,-20,300,10,400,50"/>')[-1] == "<BYE/>"
    assert session.client.final_scores == (20000, 30000, 40000, 10000)


@pytest.mark.parametrize(
    ("owari", "scores"), [("100,0,200,0,300,0,400,0", (10000, 20000, 30000, 40000)), ("1,x", None)]
)
def test_an_unreadable_last_result_still_ends_the_game(owari, scores, caplog):
    session = seated(TENPAI)
    assert tell(session, f'<AGARI who="x" owari="{owari}"/>')[-1] == "<BYE/>"
    assert (session.client.over, session.client.final_scores) == (True, scores)
    assert "cannot read <AGARI>" in caplog.text


@pytest.mark.parametrize("xml", ["<T999/>", "<T/>", "<N/>", '<N who="1" m="x"/>', "<INIT/>", "<T1"])
def test_malformed_elements(xml):
    with pytest.raises(MalformedLogError):
        tell(seated(TENPAI), xml)


@pytest.mark.parametrize("frame", ["{", "[]", "{}", "3"])
def test_malformed_json(frame):
    with pytest.raises(MalformedLogError):
        JsonCodec().read(frame)


def test_a_new_process_rejoins_with_the_right_seat_and_a_tile_in_hand():
    session = TenhouSession(Client(GreedyAgent()), XmlCodec(), Login())
    assert tell(session, '<GO type="9"/><UN n0="a" n1="b" n2="c" n3="d"/><SAIKAI/>') == ["<GOK/>"]
    snapshot = f'seed="5,0,0,1,1,104" ten="100,200,300,400" oya="3" hai="{TENPAI},132" kawa3="40"'
    assert tell(session, f"<REINIT {snapshot}/>") == ['<D p="132"/>']
    assert (session.client.view.index, session.client.names) == (2, tuple("cdab"))
    assert session.client.seat.table.scores == [30000, 40000, 10000, 20000]


def snapshots(hand, rules):
    """Before each ordinary draw: the true state, and the attributes of a REINIT."""
    writer, rivers = HandWriter(hand[0], rules), [[], [], [], []]
    table = writer.replay.table
    for event in hand[1:]:
        if type(event) is Draw and not table.replacement_turn:
            lists = {
                "seed": [table.round, table.honba, table.sticks, 0, 0, *writer.indicators],
                "ten": [score // 100 for score in table.scores],
                "oya": [table.dealer],
                "hai": writer.hands[event.seat],
                **{f"m{seat}": writer.melds[seat] for seat in range(4)},
                **{f"kawa{seat}": rivers[seat] for seat in range(4)},
            }
            attributes = {name: ",".join(map(str, values)) for name, values in lists.items()}
            yield writer.replay.seats[event.seat], attributes
        writer.element(event)
        if type(event) is Riichi:
            rivers[event.seat].append(255)
        elif type(event) is Discard:
            rivers[event.seat].append(writer.last_id)
        elif type(event) is Call and event.source != event.seat:
            rivers[event.source].pop()


def facts(seat):
    table = seat.table
    return (
        (sorted(seat.tiles), seat.shanten, seat.waits, table.visible(), table.indicators),
        (table.tiles_left, table.scores, table.sticks, table.riichi, table.closed, table.kans),
        ([sorted(river) for river in table.rivers], [set(melds) for melds in table.melds]),
    )


def test_a_snapshot_rebuilds_the_position():
    games = [play_game([Eager() for _ in range(4)], seed, Rules(winds=1)) for seed in range(3)]
    hands = [hand for game in games for hand in game.hands]
    assert {e.type for hand in hands for e in hand if type(e) is Call} == set(CallType)
    for hand in hands:
        for seat, attributes in snapshots(hand, Rules()):
            view = View(seat.index)
            for event in rebuild(attributes, seat.index, True):
                view.apply(masked(event, seat.index))
            assert facts(view.seat) == facts(seat), attributes
