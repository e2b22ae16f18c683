import os

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from termweave.cli.app import main
from termweave.languages import language_of

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")
# Hypothesis also draws on the constants of the modules imported so far, which depend on the tests that ran before.
providers._get_local_constants = providers.Constants


def pytest_configure(config):
    # Prepared models are kept from one run to the next, but away from the user's own cache.
    os.environ.setdefault("TERMWEAVE_CACHE", str(config.rootpath / ".termweave_cache"))
    # No test may reach Mozilla's list.
    os.environ["TERMWEAVE_FIREFOX_LIST"] = (config.rootpath / "no-such-list.json").as_uri()


@pytest.fixture
def run(capsys):
    """Run the command line in this process; gives its exit code, standard output and standard error."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def translator():
    from termweave import Translator

    return Translator.load("google-t5/t5-small", source="en", target="de")


@pytest.fixture
def plain_romanian(monkeypatch):
    """All the model's targets have a grammar, so one stands in for a language without."""
    monkeypatch.setattr(language_of("ro"), "addresses_formally", False)
    monkeypatch.setattr(language_of("ro"), "fit", lambda slot: ())
