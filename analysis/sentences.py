"""The English of every kind of claim, and of every yaku.

`{best}` and `{other}` name the two moves, and any other placeholder is a figure of the claim.
"""

from machiyomi.common.translation import N_

SENTENCES = {
    # Winning more often
    "wins_more": N_("{best} wins {win} of the time, against {other_win}."),
    "shanten": N_("{best} leaves the hand {shanten}, and {other} leaves it {other_shanten}."),
    "more_tiles": N_(
        "{best} leaves more useful tiles than {other}: {tiles} against {other_tiles}."
    ),
    "wider_wait": N_(
        "{best} leaves more winning tiles than {other}: {tiles} against {other_tiles}."
    ),
    "thin_wait": N_("{other} leaves a thin wait: {other_tiles} left, against {tiles} for {best}."),
    "dead_wait": N_("{other} leaves a dead wait: no copy of {waits} is left."),
    "furiten": N_("{other} leaves the wait on {waits} furiten, so it cannot ron."),
    "no_yaku": N_("{other} leaves a tenpai with no yaku, so it cannot ron."),
    "wait_without_yaku": N_("after {other}, a ron on {waits} would have no yaku."),
    "no_yaku_in_sight": N_("{other} leaves an open hand with no yaku in sight."),
    "yaku_by_riichi": N_("Riichi or a tsumo would give it one."),
    "yaku_by_tsumo": N_("A tsumo would give it one."),
    "yaku_by_draw": N_("Drawing {draws} could give it {yaku}."),
    "yaku_by_luck": N_("As it stands, only the hand's last tile or a kan could give it one."),
    "secures_yaku": N_("{best} secures a yaku."),
    "calls_dora": N_("{best} adds a dora to the hand."),
    "can_call": N_("{best} plays for {yaku}, so the hand can also call."),
    "call_gains_nothing": N_("{other} opens the hand without bringing it nearer tenpai."),
    "better_waits": N_("{best} leads to a wider final wait."),
    "better_shape": N_(
        "{best} waits for a better shape: {other} is {other_shanten}, but has fewer useful tiles, "
        "{other_tiles} against {tiles}."
    ),
    "easier_wait": N_("{best} waits on {waits}, and terminals and honours come out more easily."),
    "riichi_warns": N_("{best} has a yaku already, and does not warn the others."),
    "already_mangan": N_("{best} already pays {ron} or more by ron, so riichi adds little."),
    "can_improve": N_(
        "{best} waits for a better shape: the wait has only {tiles} left, and drawing {draws} "
        "would widen it."
    ),
    "keeps_yakuhai": N_("{best} keeps {tile}, of which a set would be a yaku."),
    "keeps_connector": N_(
        "{best} keeps {tile}, which fits more runs than the tile that it lets go."
    ),
    # Winning more
    "riichi_value": N_("{best} raises the value of a win to about {value}, from {other_value}."),
    "stays_closed": N_(
        "{best} keeps the hand closed: a win is worth about {value}, against {other_value}."
    ),
    "more_dora": N_(
        "{best} leaves more dora in the hand: a win is worth about {value}, against {other_value}."
    ),
    "plays_for_yaku": N_(
        "{best} plays for {yaku}: a win is worth about {value}, against {other_value}."
    ),
    "kan_value": N_(
        "{best} adds fu and a dora indicator: a win is worth about {value}, against {other_value}."
    ),
    "bigger_hand": N_(
        "{best} makes a bigger hand: a win is worth about {value}, against {other_value}."
    ),
    "tenpai_at_draw": N_(
        "{best} leaves the hand tenpai, which pays if the wall runs out, and {other} leaves it "
        "{other_shanten}."
    ),
    "nearer_tenpai_at_draw": N_(
        "{best} leaves the hand {shanten}, with a chance of tenpai before the wall runs out, and "
        "{other} leaves it {other_shanten}."
    ),
    # Losing less
    "risk": N_("{other} deals in {other_risk} of the time, against {risk} for {best}."),
    "risk_after_call": N_(
        "after {other}, the best discard is {tile}, which deals in {other_risk} of the time."
    ),
    "safe_tile": N_("{tile} is in hand, and safe against the riichi."),
    "safe_against_all": N_("{tile} is in hand, and safe against every riichi."),
    "push_too_thin": N_(
        "The push is not worth it: the hand is {other_shanten}, and wins {other_win} of the time "
        "for about {other_value}."
    ),
    "tenpai_push_too_thin": N_(
        "The push is not worth it: the wait has {other_tiles} left, and wins {other_win} of the "
        "time for about {other_value}."
    ),
    "risk_for_nothing": N_("The risk buys no better chance to win."),
    "as_near": N_("{best} leaves the hand {shanten} all the same."),
    "riichi_cannot_fold": N_(
        "{best} leaves room to fold, which riichi does not: it deals in {deal_in} of the time in "
        "this hand, against {other_deal_in}."
    ),
    "call_weakens_defence": N_(
        "{best} keeps more tiles to defend with: it deals in {deal_in} of the time in this hand, "
        "against {other_deal_in}."
    ),
    "keeps_safe_tile": N_(
        "{best} keeps {tile} as a safe tile for later: it deals in {deal_in} of the time in this "
        "hand, against {other_deal_in}."
    ),
    "fewer_deal_ins": N_(
        "{best} is safer in the turns to come: it deals in {deal_in} of the time in this hand, "
        "against {other_deal_in}."
    ),
    "breaks_ippatsu": N_("{best} breaks ippatsu."),
    "shifts_last_draw": N_("{best} shifts the last draw away from the riichi."),
    "gives_last_draw": N_("{other} would shift the last draw to a player in riichi."),
    # What the best move gives up
    "worth_the_risk": N_("That is worth a risk of {risk}."),
    "best_furiten": N_("{best} does leave the hand furiten, so it cannot ron."),
    "both_furiten": N_("The wait is furiten either way, so the hand cannot ron."),
    "slower": N_("{best} does give up speed: {shanten} instead of {other_shanten}."),
    "fewer_tiles": N_("{best} does leave fewer useful tiles: {tiles} against {other_tiles}."),
    # Wins, aborts and the last hands
    "takes_win": N_(
        "{best} takes about {value} points now, and {other} wins {other_win} of the time."
    ),
    "aborts": N_(
        "{best} ends a hand that, after {other}, wins {other_win} of the time and deals in "
        "{other_deal_in}."
    ),
    "plays_on": N_("{best} plays on, and wins {win} of the time for about {value}."),
    "win_ends_game": N_("this {winning} ends the game in {place} place."),
    "win_ends_game_without_ura": N_(
        "without ura dora, this {winning} ends the game in {place} place."
    ),
    "win_goes_on": N_("after this {winning} you are in {place} place, and the game goes on."),
    "win_goes_on_without_ura": N_(
        "without ura dora, you are in {place} place after this {winning}, and the game goes on."
    ),
    "ron_is_enough": N_(
        "after {best} any ron is enough for {place} place, and after {other} a ron can leave you "
        "{other_place}."
    ),
    "enough": N_(
        "For {place} place, a ron of {ron}, a direct hit of {direct_hit} or a tsumo of {tsumo} is "
        "enough."
    ),
    "direct_hit_is_enough": N_("For {place} place, a direct hit of {direct_hit} is enough."),
    "any_win_is_enough": N_("Any win is enough for {place} place."),
    "any_win_ends_game": N_("Any win ends the game in first place."),
    # Where the figures say little
    "about_as_good": N_("{best} and {other} are about as good."),
    "no_one_figure": N_("The bot prefers {best} to {other}, but no one figure shows why."),
    "phoenix": N_(
        "{best} is also more common among Phoenix players: {preference} against {other_preference}."
    ),
    # Remarks on a typed hand
    "hand_has_no_yaku": N_("After the best move the hand has no yaku, so it cannot ron."),
    "hand_has_no_yaku_in_sight": N_("The hand is open and has no yaku in sight."),
    "hand_is_furiten": N_("After the best move the hand is furiten, so it cannot ron."),
    "yakuman_assured": N_("The melds assure {yaku}, a yakuman."),
}

YAKU = {
    "Menzen Tsumo": N_("menzen tsumo"),
    "Riichi": N_("riichi"),
    "Chankan": N_("chankan"),
    "Rinshan Kaihou": N_("rinshan kaihou"),
    "Haitei Raoyue": N_("haitei"),
    "Houtei Raoyui": N_("houtei"),
    "Yakuhai": N_("yakuhai"),
    "Yakuhai (haku)": N_("yakuhai (white dragon)"),
    "Yakuhai (hatsu)": N_("yakuhai (green dragon)"),
    "Yakuhai (chun)": N_("yakuhai (red dragon)"),
    "Yakuhai (seat wind)": N_("yakuhai (seat wind)"),
    "Yakuhai (round wind)": N_("yakuhai (round wind)"),
    "Tanyao": N_("tanyao"),
    "Iipeiko": N_("iipeikou"),
    "Pinfu": N_("pinfu"),
    "Chantai": N_("chanta"),
    "Ittsu": N_("ittsu"),
    "Sanshoku Doujun": N_("sanshoku"),
    "Double Riichi": N_("double riichi"),
    "Sanshoku Doukou": N_("sanshoku doukou"),
    "San Kantsu": N_("sankantsu"),
    "Toitoi": N_("toitoi"),
    "San Ankou": N_("sanankou"),
    "Shou Sangen": N_("shousangen"),
    "Honroutou": N_("honroutou"),
    "Chiitoitsu": N_("chiitoitsu"),
    "Junchan": N_("junchan"),
    "Honitsu": N_("honitsu"),
    "Ryanpeikou": N_("ryanpeikou"),
    "Chinitsu": N_("chinitsu"),
    "Ippatsu": N_("ippatsu"),
    "Dora": N_("dora"),
    "Aka Dora": N_("red five"),
    "Ura Dora": N_("ura dora"),
    "Tenhou": N_("tenhou"),
    "Chiihou": N_("chiihou"),
    "Dai Sangen": N_("daisangen"),
    "Su Ankou": N_("suuankou"),
    "Tsuu iisou": N_("tsuuiisou"),
    "Ryuu iisou": N_("ryuuiisou"),
    "Chinroutou": N_("chinroutou"),
    "Kokushi Musou": N_("kokushi musou"),
    "Sho Suusi": N_("shousuushii"),
    "Su Kantsu": N_("suukantsu"),
    "Chuuren Poutou": N_("chuuren poutou"),
    "Junsei Chuuren Poutou": N_("junsei chuuren poutou"),
    "Su Ankou Tanki": N_("suuankou tanki"),
    "Kokushi Musou 13-men": N_("kokushi musou on 13 sides"),
    "Renhou": N_("renhou"),
    "Dai Suusi": N_("daisuushii"),
}
"""By the names that the JSON uses."""
