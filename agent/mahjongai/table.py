"""The state that a MahjongAI agent reads. Seats are relative, and the agent is 0."""

from collections.abc import Sequence

from machiyomi.agent.mahjongai.tiles import Meld, Tile


class Player:
    game_table: "GameTable"
    name = level = ""
    score = 0
    tmp_rank = 0
    """0 is last place."""

    def __init__(self, seat: int = 0, dealer_seat: int = 0) -> None:
        self.seat, self.dealer_seat = seat, dealer_seat
        Player.init_state(self)

    def init_state(self) -> None:
        """Called at the start of each hand."""
        self.discard136: list[int] = []
        self.meld136: list[Meld] = []
        self.reach_status = False
        self.reach_time = -1

    def discard_tile(self, tile136: int) -> None:
        self.discard136.append(tile136)

    def call_meld(self, meld: Meld) -> None:
        """An added kan takes the place of its pon."""
        self.meld136 = [old for old in self.meld136 if not set(old.tiles) < set(meld.tiles)]
        self.meld136.append(meld)

    def call_reach(self) -> None:
        self.reach_status, self.reach_time = True, len(self.discard136)

    def just_reach(self) -> bool:
        return self.reach_time == len(self.discard136)

    @property
    def discard34(self) -> list[int]:
        return [each // 4 for each in self.discard136]

    @property
    def total_melds34(self) -> list[list[int]]:
        return [meld.tiles_34 for meld in self.meld136]

    @property
    def meld34(self) -> list[list[int]]:
        return [kinds for kinds in self.total_melds34 if len(kinds) == 3]

    @property
    def pon34(self) -> list[list[int]]:
        return [kinds for kinds in self.meld34 if kinds[0] == kinds[1]]

    @property
    def chow34(self) -> list[list[int]]:
        return [kinds for kinds in self.meld34 if kinds[0] != kinds[1]]

    @property
    def minkan34(self) -> list[list[int]]:
        return [meld.tiles_34 for meld in self.meld136 if meld.open and len(meld.tiles) == 4]

    @property
    def ankan34(self) -> list[list[int]]:
        return [meld.tiles_34 for meld in self.meld136 if not meld.open]

    @property
    def is_open_hand(self) -> bool:
        return any(meld.open for meld in self.meld136)

    @property
    def is_dealer(self) -> bool:
        return self.seat == self.dealer_seat

    @property
    def turn_num(self) -> int:
        return sum(len(player.discard136) for player in self.game_table.players) // 4

    @property
    def player_wind(self) -> int:
        return Tile.EAST + (self.seat - self.dealer_seat) % 4

    @property
    def round_wind(self) -> int:
        return self.game_table.round_wind

    @property
    def bonus_honors(self) -> list[int]:
        return [*Tile.THREES, self.round_wind, self.player_wind]


class MainPlayer(Player):
    seat = 0

    def __init__(self) -> None:
        MainPlayer.init_state(self)

    def init_state(self) -> None:
        super().init_state()
        self.tiles136: list[int] = []
        self.last_draw: int | None = None
        self.called_reach = False
        self.to_discard_after_reach = -1

    @property
    def hand34(self) -> list[int]:
        return [each // 4 for each in self.tiles136]

    def tile_34_to_136(self, tile34: int) -> int:
        """The last copy in the hand, and so a red five only if there is no other."""
        return max(each for each in self.tiles136 if each // 4 == tile34)

    def str_hand_tiles(self) -> str:
        return Tile.t136_to_g([self.tiles136, *(meld.tiles for meld in self.meld136)])


class OpponentPlayer(Player):
    def __init__(self, seat: int, dealer_seat: int) -> None:
        super().__init__(seat, dealer_seat)
        OpponentPlayer.init_state(self)

    def init_state(self) -> None:
        super().init_state()
        self.safe_tiles: list[int] = []
        """The kinds that it discarded, and those that passed since its riichi."""
        self.discard_types: list[int] = []
        """1 for each tsumogiri, else 0."""

    def add_safe_tile(self, tile34: int) -> None:
        self.safe_tiles.append(tile34)


class GameTable:
    dealer_seat = round_number = honba_sticks = reach_sticks = count_remaining_tiles = 0
    open_tanyao = aka_dora = True

    def __init__(self, bot: MainPlayer, opponents: Sequence[OpponentPlayer]) -> None:
        self.bot, self.opponents = bot, list(opponents)
        self.players: list[Player] = [bot, *opponents]
        self.bonus_indicator: list[int] = []
        self.revealed_tiles = [0] * 34
        """Copies of each kind in rivers, melds and indicators."""
        for player in self.players:
            player.game_table = self

    def get_player(self, index: int) -> Player:
        return self.players[index]

    def get_opponents(self) -> list[OpponentPlayer]:
        return list(self.opponents)

    @property
    def round_wind(self) -> int:
        return Tile.EAST + self.round_number // 4

    @property
    def bonus_tiles(self) -> list[int]:
        return Tile.cal_bonus_tiles([each // 4 for each in self.bonus_indicator])

    @property
    def last_discard(self) -> int:
        """The left player's latest kind, or -1."""
        return [-1, *self.players[3].discard34][-1]

    @property
    def scores(self) -> list[int]:
        return [player.score for player in self.players]

    @property
    def num_reaches(self) -> int:
        return sum(opponent.reach_status for opponent in self.opponents)

    @property
    def has_reach(self) -> bool:
        return self.num_reaches > 0

    @property
    def kan_num(self) -> int:
        return len(self.bonus_indicator) - 1
