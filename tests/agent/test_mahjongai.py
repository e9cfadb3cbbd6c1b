from collections import Counter

import pytest

from machiyomi.agent.mahjongai import Meld, OpponentPlayer, Tile
from machiyomi.arena.play import play_game
from machiyomi.game.events import Call, CallType, Discard, Draw, Riichi
from machiyomi.game.rules import Rules
from machiyomi.game.tiles import KIND_OF, parse_tiles, tile_of_id
from support.mahjongai_agent import Eager
from support.positions import deal, view_after


class Audited(Eager):
    """Compares everything that it can read with the seat, at each decision."""

    def choose(self, seat, moves):
        move = super().choose(seat, moves)
        table, theirs = seat.table, self.game_table
        assert theirs.revealed_tiles == list(table.visible())
        assert list(map(tile_of_id, theirs.bonus_indicator)) == table.indicators
        assert theirs.count_remaining_tiles == table.tiles_left
        assert (theirs.round_number, theirs.honba_sticks) == (table.round, table.honba)
        assert theirs.reach_sticks == table.sticks
        if not (type(move) is Call and move.type is CallType.DAIMINKAN):
            assert sorted(map(tile_of_id, self.tiles136)) == sorted(seat.tiles)
        discards = [each for each in table.history if type(each) is Discard]
        relative = [((d.seat - seat.index) % 4, KIND_OF[d.tile]) for d in discards]
        assert self.heard == [each for each in relative if each[0]]
        assert self.turn_num == len(discards) // 4
        shown = [*self.tiles136, *theirs.bonus_indicator]
        for offset in range(4):
            player, index = theirs.get_player(offset), (seat.index + offset) % 4
            melds = table.melds[index]
            assert bytes(map(tile_of_id, player.discard136)) == table.rivers[index]
            assert sorted(player.total_melds34) == sorted(
                [KIND_OF[t] for t in m.tiles] for m in melds
            )
            types = Counter(meld.type for meld in melds)
            assert len(player.chow34) == types[CallType.CHI]
            assert len(player.pon34) == types[CallType.PON]
            assert len(player.ankan34) == types[CallType.ANKAN]
            assert len(player.minkan34) == types[CallType.DAIMINKAN] + types[CallType.KAKAN]
            assert player.is_open_hand != table.closed[index]
            assert player.reach_status == table.riichi[index]
            assert player.just_reach() == (table.riichi_turn[index] == len(table.rivers[index]) - 1)
            assert player.score == table.scores[index]
            assert player.is_dealer == (index == table.dealer)
            assert sorted(player.bonus_honors) == sorted(table.value_honours(index))
            assert not offset or set(player.discard34) <= set(player.safe_tiles)
            shown += player.discard136
        assert len(set(shown)) == len(shown)
        by_rank = sorted(theirs.players, key=lambda player: player.tmp_rank)
        assert [player.score for player in by_rank] == sorted(table.scores)
        return move


def test_whole_games_are_legal_and_the_state_is_right():
    games = [play_game([Audited() for _ in range(4)], seed, Rules(winds=1)) for seed in range(3)]
    events = [event for game in games for hand in game.hands for event in hand]
    assert {event.type for event in events if type(event) is Call} == set(CallType)
    assert any(type(event) is Riichi for event in events)
    assert any(game.win_count for game in games)


def choice(agent, view):
    return agent.choose(view.seat, view.legal_moves())


def test_an_ankan_of_kind_zero_is_made():
    view = view_after(deal("111m 258p 258s 1234z"), Draw(0, 0))
    assert choice(Eager(), view) == Call(0, CallType.ANKAN, 0, (0,) * 4, 0)


def test_a_riichi_that_is_not_on_offer_is_forgotten():
    view = view_after(deal("123456789m 1122z", scores=(900, 33100, 33000, 33000)), Draw(0, 33))
    agent = Eager()
    assert choice(agent, view) == Discard(0, 33, True)
    assert not agent.called_reach


def test_a_swap_call_gets_another_discard_and_a_tile_not_held_is_an_error(caplog):
    class Stubborn(Eager):
        def to_discard_tile(self):
            return wanted

    chi = Call(0, CallType.CHI, 0, (1, 2), 3)
    view = view_after(deal("234m 258p 258s 1234z", dealer=3), Draw(3, 37), Discard(3, 0, True), chi)
    wanted = 12
    assert choice(Stubborn(), view).tile != parse_tiles("4m")[0]
    assert "4m may not be discarded" in caplog.text
    wanted = 135
    with pytest.raises(ValueError, match="135, which is not in tiles136"):
        choice(Stubborn(), view)


def test_an_agent_can_bring_its_own_opponent_class():
    class Rival(OpponentPlayer):
        pass

    agent = Eager()
    agent.opponent_class = Rival
    choice(agent, view_after(deal("123m 258p 258s 1234z"), Draw(0, 33)))
    assert [(type(p), p.seat) for p in agent.game_table.opponents] == [
        (Rival, s) for s in (1, 2, 3)
    ]


def test_tiles_as_text():
    assert Tile.t34_to_g([[0, 9], [18, 31]]) == "🀇🀙 🀐🀆 "
    assert Tile.t136_to_g(135) == "🀄"
    assert Meld(Meld.CHI, [44, 36, 40]).tiles_string == "123p"
