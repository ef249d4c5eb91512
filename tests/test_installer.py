"""The Makefile's installer obeys pip's settings."""

import os
import subprocess

import pytest

from scripts import install
from tests.courses import BIN


@pytest.fixture
def pip_conf(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    return tmp_path / "pip.conf"


def test_uv_looks_in_the_index_that_pip_would_use(pip_conf, tmp_path, monkeypatch):
    page = tmp_path / "right/only-here/index.html"
    page.parent.mkdir(parents=True)
    page.write_text('<a href="only_here-7.0-py3-none-any.whl">a wheel</a>')
    pip_conf.write_text(
        f"[global]\nquiet = 1\nindex-url = {tmp_path.as_uri()}/overridden\ntimeout = 5\n"
        f"[install]\nindex-url = {tmp_path.as_uri()}/right\n"
        f"[download]\nindex-url = {tmp_path.as_uri()}/unrelated\n"
    )
    monkeypatch.setenv("PIP_TIMEOUT", "9")
    settings = install.pip_settings()
    assert settings["timeout"] == "9"
    (tmp_path / "constraints.txt").touch()
    variables = install.uv_variables({"index-url": settings["index-url"]})
    words = [BIN / "uv", "pip", "compile", "--no-config", "--no-cache", "--no-deps", "--offline"]
    done = subprocess.run(
        [*words, "--python", BIN / "python", "-"],
        input="only-here",
        cwd=tmp_path,
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    assert "only-here==7.0" in done.stdout, done.stderr


def test_lists_are_written_as_uv_reads_them_and_the_pins_always_hold():
    lists = {"find-links": "\n/a\n/b", "trusted-host": "\na\nb", "constraint": "/site.txt"}
    variables = install.uv_variables(lists | {"cert": "/our  own.pem"})
    assert variables["UV_FIND_LINKS"] == "/a,/b"
    assert variables["UV_INSECURE_HOST"] == "a b"
    assert variables["UV_CONSTRAINT"] == "constraints.txt /site.txt"
    assert variables["SSL_CERT_FILE"] == "/our  own.pem"


@pytest.mark.parametrize("name", ["no-index", "proxy", "client-cert", "only-binary", "a-new-one"])
def test_a_setting_that_is_not_passed_on_leaves_the_work_to_pip(name):
    assert install.uv_variables({name: "1"}) is None
