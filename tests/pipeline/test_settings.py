from pathlib import Path

import pytest

from machiyomi.common.errors import MachiyomiError
from machiyomi.models.registry import preset_settings
from machiyomi.models.settings import PARTS, Preset
from machiyomi.pipeline.settings import read_settings

PARAMS = Path(__file__).parents[2] / "params.yaml"


def read(tmp_path, content, **flags):
    path = tmp_path / "params.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_settings(params=path, **flags)


@pytest.mark.parametrize("preset", Preset)
def test_the_checked_in_params_change_neither_preset(preset):
    assert read_settings(preset, PARAMS) == preset_settings(preset)


@pytest.mark.parametrize("preset", Preset)
def test_the_split_gives_every_bucket_one_use(preset):
    split = preset_settings(preset).split
    assert sorted(bucket for part in PARTS for bucket in split.buckets(part)) == list(range(100))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_an_editor_saves_it(tmp_path, encoding):
    text = "# 設定\r\npreset: full\r\npolicy:\r\n  learning_rate: 1e-3\r\ndanger:\r\n"
    settings = read(tmp_path, text.encode(encoding))
    assert settings.models["policy"].learning_rate == 0.001
    assert settings.models["danger"] == preset_settings(Preset.FULL).models["danger"]


@pytest.mark.parametrize("preset", Preset)
@pytest.mark.parametrize("model", ["danger", "reader", "baselines", "blend", "policy"])
def test_a_share_may_be_a_fraction_whatever_its_default(tmp_path, preset, model):
    settings = read(tmp_path, f"{model}: {{share: 0.25}}", preset=preset)
    assert settings.models[model].share == 0.25


def test_flags_outrank_the_file(tmp_path):
    settings = read(tmp_path, "preset: full\nseed: 3", preset=Preset.QUICK, seed=4)
    assert (settings.seed, settings.split) == (4, preset_settings(Preset.QUICK).split)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("danger: {member: 3}", "unknown setting danger.member; choose from epochs"),
        ("sed: 1", "unknown setting sed"),
        ("preset: fast", "preset must be quick or full"),
        ("reader: {epochs: 1.5}", "reader.epochs must be a whole number"),
        ("reader: {epochs: 0}", "reader.epochs must be above 0"),
        ("reader: {epochs: yes}", "reader.epochs must be a number"),
        ("policy: {share: 2}", "at most 1"),
        ("policy: {learning_rate: .nan}", "policy.learning_rate must be above 0"),
        ("split: {test: 70}", "less than 100"),
        ("danger: 3", "danger must be a mapping"),
        ("danger: false", "danger must be a mapping"),
        ("forests: {leaves: 1}", "forests.leaves must be at least 2"),
        ("- 1", "must be a mapping"),
        ("danger: [", "line 1"),
    ],
)
def test_a_bad_setting_gets_one_line_with_the_file_and_the_cause(tmp_path, text, cause):
    with pytest.raises(MachiyomiError, match=f"^.*params.yaml: .*{cause}.*$"):
        read(tmp_path, text)
