"""The inputs of bundles whose manifests name none. These lists must never change."""

from machiyomi.agent.legacy import discards
from machiyomi.features.inputs.names import INPUT_NAMES, InputNames

_CONTEXT = """
    turn tiles_left last_draws dealer melds open place score behind_next ahead_of_next behind_first
    ahead_of_last rounds_left last_round on_the_table dora_kinds tenpai_0 tenpai_1 tenpai_2 stake_0
    stake_1 stake_2
"""
_DANGER_PLANES = """
    unseen safe held river early_river late_tedashi last_tedashi second_last_tedashi
    riichi_or_called_tile discard_after_call passed lately_seen melded dora red_or_value_honour
    tedashi early_tedashi late_river tedashi_again others_early_river lately_thrown
"""
_DANGER_FACTS = """
    riichi open melds_1 melds_2 melds_3 melds_4 dealer turn no_discard tiles_left last_tile
    last_tedashi_turn turns_since_tedashi tedashi_count ippatsu_turn tsumogiri_riichi
    turns_since_call value_sets sets orphan_melded melded_dora unseen_dora unseen_reds others_riichi
    last_round score east_game rounds_left place ahead_of_last changed_against_riichi
"""
_TURN_PLANES = """
    tsumogiri tedashi river melded called right_since across_since left_since visible dora
    value_honour
"""
_TURN_FACTS = """
    tedashi declares in_riichi turn honour from_edge_0 from_edge_1 from_edge_2 from_edge_3
    from_edge_4 value_honour dora seen live_honour thrown_before after_chi after_pon after_kan
    melds_over_0 melds_over_1 melds_over_2 melds_over_3 open value_sets orphan_melded melded_dora
    dealer others_riichi riichi_pushed safe_against_riichi others_most_melds tedashi_count
"""
_CANDIDATE = """
    shanten acceptance accepted_kinds accepted_orphans accepted_dora furiten dora to_simples
    to_flush to_triplets to_three_colours to_straight to_outside to_open_yaku value_sets value_pairs
    value_singles pairs triplets honours orphan_kinds wait_ahead live_with_yaku yaku_han setback
    tenpai share_of_widest widest less_acceptance dora_lost value_honour right_wind across_wind
    left_wind same_suit loss added_loss ron ron_if_tenpai_0 ron_if_tenpai_1 ron_if_tenpai_2
"""
_NEAR = """
    holds_1 holds_2 holds_3 unseen dora own_river drawn
"""
_CLASSES = """
    from_edge_0 from_edge_1 from_edge_2 from_edge_3 from_edge_4 upper_half man pin honour haku hatsu
    chun
"""
_DISCARD_FACTS = f"""
    {_CONTEXT} shanten_0 shanten_1 shanten_2 shanten_3 shanten acceptance dora least_loss safe_kinds
    after_call
"""
_CALL = f"""
    option options in_riichi from_edge two_sided value_honour tile_dora meld_dora copies_left
    shape_left thrown_before same_suit held_-2 held_-1 held_+0 held_+1 held_+2 shanten_gain
    acceptance_ratio simples_gain han_in_sight before_shanten before_acceptance before_wait_ahead
    before_live_with_yaku before_furiten before_to_open_yaku before_to_flush before_value_sets
    before_pairs after_shanten after_acceptance after_accepted_kinds after_accepted_orphans
    after_accepted_dora after_furiten after_dora after_to_simples after_to_flush after_to_triplets
    after_to_three_colours after_to_straight after_to_outside after_to_open_yaku after_value_sets
    after_value_pairs after_value_singles after_pairs after_triplets after_honours
    after_orphan_kinds after_wait_ahead after_live_with_yaku after_yaku_han discard_loss least_loss
    safe_tiles {_CONTEXT}
"""
_RIICHI = f"""
    acceptance accepted_kinds accepted_orphans furiten dora live_with_yaku yaku_han pairs triplets
    to_simples to_flush to_three_colours to_straight han dama_han wait_from_edge suji_waits
    waits_thrown_by_others upgrades was_tenpai same_waits throws_drawn discard_loss least_loss
    wait_loss {_CONTEXT}
"""


def computed_names(model: str) -> InputNames | None:
    """Those that the present code computes, for a model of any version."""
    return {**discards.NAMES, "kinds": ()} if model == "policy" else INPUT_NAMES.get(model)


def released_names(feature_version: int) -> dict[str, InputNames]:
    """By model. Version 1 had the first 15 of the danger planes, and the first 26 facts."""
    planes, facts = (15, 26) if feature_version == 1 else (None, None)
    danger = {"planes": _DANGER_PLANES.split()[:planes], "facts": _DANGER_FACTS.split()[:facts]}
    near = [f"{name}@{offset:+}" for offset in range(-4, 5) for name in _NEAR.split()]
    candidates = [*_CANDIDATE.split(), *near, *_CLASSES.split()]
    return {
        "danger": danger,
        "reader": {"planes": _TURN_PLANES.split(), "facts": _TURN_FACTS.split(), "state": []},
        "blend": {**danger, "members": [], "reading": []},
        "policy": {"candidates": candidates, "facts": _DISCARD_FACTS.split(), "kinds": []},
        **{forest: {"inputs": _CALL.split()} for forest in ("chi", "pon", "kan")},
        "riichi": {"inputs": _RIICHI.split()},
        "baselines": {"counts": []},
    }
