import os
import sys

import pytest

from gd_regression.support.errors import InputError
from gd_regression.support.files import atomic, check_output, check_writable, check_writable_folder


def interrupt_writing(path):
    with atomic(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt


def test_an_interruption_leaves_the_earlier_file_and_nothing_else(tmp_path):
    (tmp_path / "a.txt").write_text("earlier")
    for path in (tmp_path / "a.txt", tmp_path / "new" / "deep" / "b.txt"):
        with pytest.raises(KeyboardInterrupt):
            interrupt_writing(path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links and modes")
def test_a_replaced_file_keeps_its_link_and_its_privacy(tmp_path):
    real, link = tmp_path / "real.txt", tmp_path / "link.txt"
    real.touch(0o600)
    link.symlink_to(real)
    with atomic(link) as draft:
        draft.write_text("new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o600)
    with pytest.raises(InputError, match="overwrite the input"):
        check_output(link, [real])


def test_checks_leave_nothing_behind(tmp_path):
    check_writable(tmp_path / "new" / "a.txt")
    check_writable_folder(tmp_path / "new" / "deep")
    assert not list(tmp_path.iterdir())


def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch):
    (tmp_path / "a.txt").touch(0o444)
    monkeypatch.setattr(os, "access", lambda *_: False)  # an administrator may write anything
    with pytest.raises(InputError, match="read-only"):
        check_writable(tmp_path / "a.txt")


def test_an_unwritable_folder_is_tried_once(tmp_path, monkeypatch):
    tries = []

    def denied(path, *_):
        if ".draft-" in str(path):
            tries.append(path)
            raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, "mkdir", denied)
    with pytest.raises(InputError, match="Access is denied"):
        check_writable_folder(tmp_path)
    assert len(tries) == 1


def test_a_draft_is_in_an_ordinary_folder_since_windows_hands_its_rights_down(tmp_path):
    (tmp_path / "ordinary").mkdir()
    with atomic(tmp_path / "a.txt") as draft:
        draft.touch()
        assert draft.parent.stat().st_mode == (tmp_path / "ordinary").stat().st_mode
