import os
import re
from pathlib import Path

import pytest

from stats_engine import InputError
from stats_engine.runtime import Limits
from worker.settings import ENGINE_LIMITS, Settings, unknown_variables


@pytest.fixture
def read(monkeypatch):
    def read(**variables):
        for name in [name for name in os.environ if name.startswith("LEANPICK_")]:
            monkeypatch.delenv(name)
        for name, value in variables.items():
            monkeypatch.setenv(f"LEANPICK_{name}", value)
        return Settings.from_environment()

    return read


def test_the_engines_limits_are_settings(read):
    assert read(BROKER_URL="").limits == Limits()
    limits = read(MAX_INPUT_BYTES="2MiB", MAX_MODELS="7").limits
    assert limits == Limits(max_input_bytes=2 * 2**20, max_models=7)


def test_an_owner_may_have_several_keys_and_none_is_shown(read):
    settings = read(API_KEYS="ada:one, ada:t:wo,bob:hunter2")
    assert settings.api_keys == {"one": "ada", "t:wo": "ada", "hunter2": "bob"}
    assert "hunter2" not in repr(settings)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("API_KEYS", keys) for keys in ("hunter2", "ada:", ":hunter2", "a:hunter2,b:hunter2")),
        ("MAX_CELLS", "0"),
        ("MAX_JOB_SECONDS", "nan"),
        ("MAX_JOB_MEMORY_BYTES", "plenty"),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not(read, name, value):
    with pytest.raises(InputError, match=f"^LEANPICK_{name}: ") as refusal:
        read(**{name: value})
    assert "hunter2" not in str(refusal.value)


def test_a_misspelt_setting_is_noticed(read):
    read(RETENTION="60", MAX_CELLS="5", API_KEY="secret")
    assert unknown_variables() == ["LEANPICK_RETENTION"]


def test_every_setting_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text()
    names = {*Settings.model_fields, *ENGINE_LIMITS, "server", "api_key"} - {"engine_limits"}
    assert {name.lower() for name in re.findall(r"LEANPICK_([A-Z_]+)", page)} == names
