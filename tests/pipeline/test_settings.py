from pathlib import Path

import pytest

from machiyomi.agent.bundle import PACKAGED, load_bundle
from machiyomi.common.errors import MachiyomiError
from machiyomi.models.registry import preset_settings
from machiyomi.models.settings import PARTS, Preset
from machiyomi.pipeline.settings import SelfPlay, read_params

PARAMS = Path(__file__).parents[2] / "params.yaml"


def read(tmp_path, content, **flags):
    path = tmp_path / "params.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_params(path=path, **flags).training


@pytest.mark.parametrize("preset", Preset)
def test_the_checked_in_params_change_neither_preset(preset):
    assert read_params(preset, PARAMS).training == preset_settings(preset)


@pytest.mark.parametrize("preset", Preset)
def test_the_split_gives_every_bucket_one_use(preset):
    split = preset_settings(preset).split
    assert sorted(bucket for part in PARTS for bucket in split.buckets(part)) == list(range(100))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_an_editor_saves_it(tmp_path, encoding):
    text = "# 設定\r\npreset: full\r\nmoves:\r\n  learning_rate: 1e-3\r\ndanger:\r\n"
    settings = read(tmp_path, text.encode(encoding))
    assert settings.models["moves"].learning_rate == 0.001
    assert settings.models["danger"] == preset_settings(Preset.FULL).models["danger"]


@pytest.mark.parametrize("preset", Preset)
@pytest.mark.parametrize("model", ["danger", "reader", "baselines", "blend", "moves"])
def test_a_share_may_be_a_fraction_whatever_its_default(tmp_path, preset, model):
    settings = read(tmp_path, f"{model}: {{share: 0.25}}", preset=preset)
    assert settings.models[model].share == 0.25


def test_a_stage_runs_if_it_has_a_section_and_a_base_is_found_beside_the_file(tmp_path):
    (path := tmp_path / "mine.yaml").write_text("improve:\nbase: old.zip\nkeep: [danger]")
    params = read_params(path=path)
    assert (params.improve, params.coach_reference) == (SelfPlay(), None)
    assert (params.base, params.keep) == (tmp_path / "old.zip", ("danger",))


def test_sections_may_share_settings_by_an_anchor(tmp_path):
    models = read(tmp_path, "reader: &both {epochs: 3}\nblend: {<<: *both, epochs: 5}").models
    assert (models["reader"].epochs, models["blend"].epochs) == (3, 5)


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
        ("moves: {share: 2}", "at most 1"),
        ("moves: {learning_rate: .nan}", "moves.learning_rate must be above 0"),
        ("split: {test: 70}", "less than 100"),
        ("danger: 3", "danger must be a mapping"),
        ("danger: false", "danger must be a mapping"),
        ("forests: {leaves: 1}", "forests.leaves must be at least 2"),
        ("moves: {precision: half}", "moves.precision must be auto or float32 or bfloat16"),
        ("moves: {width: [1]}", "moves.width must be a number"),
        ("danger: {}\nseed: 1\n'danger': {}", "danger is given twice, again on line 3"),
        ("danger: {epochs: 1, epochs: 2}", "danger.epochs is given twice"),
        pytest.param("danger: " + "[" * 5000 + "]" * 5000, "danger is nested too", id="lists"),
        pytest.param("split: " + "{a: " * 5000 + "}" * 5000, "split.a.* is nested too", id="maps"),
        ("seed: &loop [*loop]", "seed must be a number"),
        ("keep: [danger]", "keep needs base"),
        ("{base: b.zip, keep: danger}", "keep must be a list of models"),
        ("origin: 2024", "origin must be text"),
        ("improve: {round: 1}", "unknown setting improve.round"),
        ("- 1", "must be a mapping"),
        ("danger: [", "line 1"),
    ],
)
def test_a_bad_setting_gets_one_line_with_the_file_and_the_cause(tmp_path, text, cause):
    with pytest.raises(MachiyomiError, match=f"^.*params.yaml: .*{cause}.*$"):
        read(tmp_path, text)


def test_the_packaged_settings_name_every_stage_and_keep_what_the_packaged_bundle_has():
    params = read_params(path=PARAMS.with_name("packaged.yaml"))
    assert params.improve
    assert params.coach_reference
    assert params.base.read_bytes() == PACKAGED.read_bytes()
    assert set(params.keep) <= set(load_bundle().manifest["training"])
