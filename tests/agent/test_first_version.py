import pytest

from machiyomi.agent.bundle import load_bundle
from machiyomi.agent.legacy.imitation import ImitationAgent
from support.scripts import scripted
from support.tiny import FIRST_BUNDLE


@pytest.fixture
def seat():
    hands = ["777z147m258p369s1z", "", "123456m99p23478s"]
    return scripted(hands, ". . 3p>* 7z 2m 4s 2z 5m .>").seen_by(0)


def test_a_bundle_of_feature_version_1_answers_as_under_the_release_that_made_it(seat):
    agent = ImitationAgent(load_bundle(FIRST_BUNDLE))
    threats = agent.threats(seat)
    manzu = [0.041544, 0.0, 0.059736, 0.048293, 0.0, 0.047745, 0.073395, 0.034397, 0.052478]
    assert threats.ron[2, :9] == pytest.approx(manzu, abs=2e-6)
    assert threats.tenpai == pytest.approx([0.0, 0.544234, 1.0, 0.545523], abs=2e-6)
    assert threats.value == pytest.approx([0.0, 3132.02, 3366.09, 3085.42], abs=0.02)
    assert threats.spread[2, :3] == pytest.approx([0.002133, 0.0, 0.00062], abs=2e-6)
    assert agent.discard_preferences(seat)[27] == pytest.approx(0.101075, abs=2e-6)
