"""Writing files loses nothing."""

import errno
import json
import os
import resource
import shutil
import signal
import struct
import subprocess
import tempfile
from pathlib import Path

import pytest
from gated import FUSED, GATED, make
from harness import graft_opt, program

WRITE = ["--rules", "torch", "--write"]


def test_a_read_only_file_is_left_and_the_rest_are_done(tmp_path):
    make(tmp_path, "a.py", "b.py")
    (tmp_path / "a.py").chmod(0o444)
    assert b"a.py: cannot write" in graft_opt(*WRITE, tmp_path, expect=2).stderr
    assert [(tmp_path / name).read_text() for name in ("a.py", "b.py")] == [GATED, FUSED]


def test_running_out_of_room_leaves_the_old_file_and_no_draft(tmp_path):
    make(tmp_path, "a.py")
    run = subprocess.run(
        [program("graft-opt"), *WRITE, tmp_path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20)),
        capture_output=True,
    )
    assert run.returncode == 2 and b"cannot write: File too large" in run.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == [GATED]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_a_kill_while_writing_leaves_whole_files(tmp_path, stop):
    make(tmp_path, *(f"{number:03}.py" for number in range(300)))
    with subprocess.Popen([program("graft-opt"), "-q", *WRITE, tmp_path]) as run:
        while (tmp_path / "000.py").read_text() == GATED and run.poll() is None:
            pass
        run.send_signal(stop)
    if stop == signal.SIGKILL:
        assert FUSED in {path.read_text() for path in tmp_path.glob("*.py")} <= {GATED, FUSED}
    else:
        assert [path.read_text() for path in tmp_path.iterdir()] == [FUSED] * 300


def test_an_unchanged_file_is_not_touched(tmp_path):
    make(tmp_path, "a.py", text=FUSED)
    os.utime(tmp_path / "a.py", (1, 1))
    graft_opt(*WRITE, tmp_path)
    assert (tmp_path / "a.py").stat().st_mtime == 1


def test_a_report_never_takes_the_place_of_source(tmp_path):
    make(tmp_path, "a.py", "b.py")
    assert b"is a source file" in graft_opt("--report", "a.py", "b.py", cwd=tmp_path, expect=2).stderr
    assert (tmp_path / "a.py").read_text() == GATED


def test_standard_input_comes_back_under_write(tmp_path):
    make(tmp_path, "a.py")
    assert graft_opt(*WRITE, "-", tmp_path, input=b"x = 1\n").stdout == b"x = 1\n"


@pytest.mark.parametrize("form", ["table", "dot", "anf", "anf-dot"])
def test_a_listing_never_takes_the_place_of_source(tmp_path, form):
    make(tmp_path, "a.py")
    assert b"not written" in graft_opt("--emit", form, "--write", tmp_path, expect=2).stderr
    assert (tmp_path / "a.py").read_text() == GATED


def test_modes_owners_and_symbolic_links_are_kept(tmp_path):
    make(tmp_path, "src/a.py")
    file = tmp_path / "src/a.py"
    if os.getuid() == 0:
        os.chown(file, 1234, 5678)
    file.chmod(0o2750)
    before = file.stat()
    (tmp_path / "link.py").symlink_to("src/a.py")
    (tmp_path / "folder").symlink_to("src")
    run = graft_opt(*WRITE, "link.py", "src/a.py", "folder", "folder/a.py", ".", cwd=tmp_path)
    assert b"1 of 1 file changed" in run.stderr
    assert (tmp_path / "link.py").is_symlink() and file.read_text() == FUSED
    after = file.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)


def test_a_hard_link_changes_only_if_it_is_named(tmp_path):
    make(tmp_path, "a.py")
    for name in ("b.py", "cached.py"):
        os.link(tmp_path / "a.py", tmp_path / name)
    graft_opt(*WRITE, "a.py", "b.py", cwd=tmp_path)
    assert [path.read_text() for path in sorted(tmp_path.iterdir())] == [FUSED, FUSED, GATED]


def test_extended_attributes_are_kept_and_none_is_gained(tmp_path):
    make(tmp_path, "a.py")
    entries = [(0x01, 7, -1), (0x02, 7, 1234), (0x04, 5, -1), (0x10, 7, -1), (0x20, 5, -1)]
    try:
        os.setxattr(tmp_path / "a.py", "user.origin ", b"x\0y")
        default_list = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *each) for each in entries)
        os.setxattr(tmp_path, "system.posix_acl_default", default_list)
    except OSError as error:
        assert error.errno == errno.ENOTSUP
        pytest.skip("this file system has no extended attributes")
    before = os.listxattr(tmp_path / "a.py")
    graft_opt(*WRITE, tmp_path)
    assert (tmp_path / "a.py").read_text() == FUSED
    assert os.listxattr(tmp_path / "a.py") == before
    assert os.getxattr(tmp_path / "a.py", "user.origin ") == b"x\0y"


def test_a_read_only_folder_is_named_as_the_cause():
    # The superuser may write anywhere, and pytest's folders are closed to anyone else.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        make(folder, "a.py")
        (folder / "a.py").chmod(0o666)
        tool = shutil.copy(program("graft-opt"), folder)
        folder.chmod(0o555)
        run = subprocess.run([tool, *WRITE, folder], user=os.getuid() or 65534, capture_output=True, timeout=60)
        assert run.returncode == 2 and b"a.py: cannot write in its folder: Permission denied" in run.stderr
        assert (folder / "a.py").read_text() == GATED


def test_a_pipe_is_read_but_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe.py")
    command = [program("graft-opt"), *WRITE, "pipe.py"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as run:
        (tmp_path / "pipe.py").write_text(GATED)
        errors = run.communicate(timeout=60)[1]
    assert run.returncode == 2 and b"pipe.py: cannot write: it is not a regular file" in errors


@pytest.mark.parametrize("report", ["script", "link.json", "missing/report.json", "."])
def test_a_report_that_cannot_be_written_stops_the_run_before_it_starts(tmp_path, report):
    make(tmp_path, "script")
    (tmp_path / "link.json").symlink_to("script")
    assert graft_opt(*WRITE, "--report", report, "script", cwd=tmp_path, expect=2).stderr.startswith(report.encode())
    assert (tmp_path / "script").read_text() == GATED


@pytest.mark.parametrize("output", [">/dev/full", ">&-", ">&- 2>&- <&-"])
def test_output_that_is_lost_is_an_error_and_spoils_nothing(tmp_path, output):
    def run(*arguments):
        command = ["sh", "-c", f'"$@" {output}', "sh", program("graft-opt"), *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=60)

    make(tmp_path, "a.py", "b.py")
    for arguments in (["--help"], ["--version"], ["--list-rules"], ["a.py"], [*WRITE, "--diff", "--report=r", "."]):
        done = run(*arguments)
        assert done.returncode == 2 and done.stderr.count(b"<stdout>: cannot write") == ("2>" not in output)
    assert (tmp_path / "a.py").read_text() == (tmp_path / "b.py").read_text() == FUSED
    assert len(json.loads((tmp_path / "r").read_text())["rewrites"]) == 2


def test_a_result_that_the_encoding_cannot_hold_is_not_written(tmp_path):
    # Python reads the micro sign as the Greek letter.
    source = "# coding: latin-1\ndef f(x):\n    return x.\xb5\n".encode("latin-1")
    (tmp_path / "a.py").write_bytes(source)
    run = graft_opt("--emit", "anf-python", "--write", tmp_path, expect=2)
    assert b"a character that latin1 cannot hold" in run.stderr
    assert (tmp_path / "a.py").read_bytes() == source
