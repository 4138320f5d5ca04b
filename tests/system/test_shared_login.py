import json
import os

import pytest

from dalang.system.standalone.shared_login import SharedLogin


@pytest.fixture
def theirs(tmp_path):
    (file := tmp_path / "login.json").write_text(json.dumps({"in": {"token": "0", "user": "ada"}}))
    return file


@pytest.fixture
def share(tmp_path, theirs):
    folders = []

    def share(name):
        (copy := tmp_path / name / "login.json").parent.mkdir()
        folders.append(os.open(copy.parent, os.O_RDONLY))
        spec = {"file": theirs, "copy": copy, "fields": ["token"], "hosts": []}
        return SharedLogin({**spec, "lock": tmp_path / "lock"}, folders[-1]), copy

    yield share
    for folder in folders:
        os.close(folder)


def read(file):
    return json.loads(file.read_text())["in"]


def write(file, **fields):
    file.write_text(json.dumps({"in": fields}))


def test_only_the_tokens_come_back_and_the_copy_goes(share, theirs):
    login, copy = share("one")
    write(copy, token="1", user="eve", helper="a command")
    login.close()
    assert (read(theirs), copy.exists()) == ({"token": "1", "user": "ada"}, False)


@pytest.mark.parametrize("text", ['{"in": {"token": ""}}', "{}", '{"in": {"tok', "[]"])
def test_a_blanked_or_broken_copy_logs_nobody_out(share, theirs, text):
    login, copy = share("one")
    copy.write_text(text)
    login.close()
    assert read(theirs)["token"] == "0"


def test_a_new_login_of_the_users_wins_and_reaches_the_sandbox(share, theirs):
    login, copy = share("one")
    write(copy, token="1")
    write(theirs, token="new", user="bob")
    login.sync()
    assert read(theirs) == read(copy) == {"token": "new", "user": "bob"}


def test_a_logout_reaches_the_sandbox_and_is_not_undone(share, theirs):
    login, copy = share("one")
    theirs.unlink()
    login.sync()
    assert (theirs.exists(), copy.exists()) == (False, False)


def test_the_second_of_two_renewals_is_turned_back_with_the_first_ones_tokens(share, tmp_path):
    (first, its_copy), (second, other_copy) = share("one"), share("two")
    assert first.may_renew()
    assert (tmp_path / "lock").is_dir()
    write(its_copy, token="1")

    assert not second.may_renew()
    assert read(other_copy)["token"] == "1"
