"""The package and `meson install`, each into a folder of its own, so the machine stays as it is."""

import os
import re
import shlex
import shutil
import stat
from pathlib import Path

import pytest

from harness import BUILD, ROOT, run
from harness.blacklist import BlacklistJob, message, row

pytestmark = pytest.mark.timeout(1800)

UNITS = ROOT / "ops/systemd"

PROGRAM = r"""
#include <ktable/ktable.h>
int main(void) {
    struct ktable *client = ktable_open(0);
    ktable_close(client);
    return !client;
}
"""


def sh(*words, **how):
    """Run a program from PATH, for as long as a build takes."""
    path = os.environ["PATH"] + ":/usr/sbin:/sbin"
    return run("/usr/bin/env", f"PATH={path}", *words, timeout=1500, **how)


def test_systemd_accepts_the_units_and_rates_the_sandbox(tmp_path):
    """The units name their programs without a path; these copies point at the build's."""
    for unit in [*UNITS.glob("*.service"), *UNITS.glob("*.timer")]:
        text = re.sub(r"^Exec\w+=", rf"\g<0>{BUILD}/", unit.read_text(), flags=re.M)
        (tmp_path / unit.name).write_text(text)
    names = ["ktabled.service", "ktabled-snapshot@t.service", "ktabled-snapshot@t.timer"]
    done = sh("systemd-analyze", "verify", "--man=no", *(tmp_path / name for name in names))
    assert "ktabled" not in done.stdout + done.stderr
    sh("systemd-analyze", "security", "--offline=yes", "--threshold=20", tmp_path / names[0])


def check_installation(prefix, kafka, new_server, tmp_path):
    """Use all that is under the prefix, and nothing else of the project."""
    for path in [
        "share/man/man1/ktable.1*",
        "share/man/man5/ktabled.ini.5*",
        "share/man/man8/ktabled.8*",
        "share/bash-completion/completions/ktable",
        "share/doc/ktabled/runbook.md",
        "share/ktabled/alerts.yml",
        "lib/systemd/system/ktabled.service",
    ]:
        assert list(prefix.glob(path)), path
    assert str(ROOT) not in sh("ldd", prefix / "bin/ktabled", prefix / "bin/ktable").stdout

    [library] = prefix.glob("lib*/**/libktable.so")
    env = {"PKG_CONFIG_PATH": f"{library.parent}/pkgconfig", "LD_LIBRARY_PATH": str(library.parent)}
    moved = f"--define-variable=prefix={prefix}"
    flags = sh("pkg-config", moved, "--cflags", "--libs", "ktable", env=env).stdout.split()
    sh("cc", "-x", "c", "-", "-o", tmp_path / "program", *flags, stdin=PROGRAM)
    run(tmp_path / "program", env=env)

    job = BlacklistJob(kafka)
    kafka.produce(job.table, [row("ann", "a")])
    kafka.produce(job.source, [message("ann", 1, "a"), message("ann", 2, "b")])
    server = new_server(job.config(), build=prefix / "bin").start()
    server.wait_stream("messages", in_=2, out=1)
    assert job.passed(1) == [2]

    unit = (prefix / "lib/systemd/system/ktabled-snapshot@.service").read_text()
    backups = tmp_path / "backups"
    backups.mkdir()
    unit = unit.replace("/var/backups/ktabled", str(backups)).replace("%i", "blacklist")
    for arguments in re.findall(r"^Exec\w+=ktable (.*)", unit, re.M):
        server.ktable(*shlex.split(arguments))
    [snapshot] = backups.iterdir()
    server.stop()
    shutil.rmtree(server.state_dir)
    server.ktabled("restore", "blacklist", snapshot)
    server.start().wait_table("blacklist", state="ready", records_read=0)
    assert server.ktable("get", "blacklist", "ann").stdout == '{"hashes":"a"}\n'
    server.stop()


@pytest.mark.slow
@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_a_build_from_a_git_url_runs_without_its_checkout(kafka, new_server, tmp_path):
    checkout, prefix = tmp_path / "checkout", tmp_path / "prefix"
    sh("git", "clone", "--quiet", f"file://{ROOT}", checkout)
    sh("meson", "setup", checkout / "build", checkout, f"--prefix={prefix}", "--buildtype=plain")
    sh("meson", "install", "-C", checkout / "build")
    shutil.rmtree(checkout)
    check_installation(prefix, kafka, new_server, tmp_path)


@pytest.mark.slow
def test_the_package_installs_runs_and_is_purged(kafka, new_server, tmp_path):
    """dpkg gets a root of its own, and a list of this machine's packages to check against."""
    root = tmp_path / "root"
    for folder in ("etc", "var/lib/dpkg/info", "var/lib/dpkg/updates"):
        (root / folder).mkdir(parents=True)
    shutil.copy("/var/lib/dpkg/status", root / "var/lib/dpkg")
    shutil.copy("/var/lib/dpkg/info/format", root / "var/lib/dpkg/info")
    for name in ("passwd", "group"):
        (root / "etc" / name).write_text(Path("/etc", name).read_text().splitlines(True)[0])
    as_root = ["fakeroot"] if os.geteuid() else []
    dpkg = [*as_root, "dpkg", f"--root={root}", f"--log={root}/log", "--force-script-chrootless"]

    sh(*dpkg, "--install", sh(ROOT / "ops/deb", tmp_path).stdout.strip())
    assert "librdkafka1" in sh(*dpkg, "--status", "ktabled").stdout
    assert re.search("^ktabled:", (root / "etc/passwd").read_text(), re.M)
    for folder in ("etc/ktabled", "var/lib/ktabled", "var/backups/ktabled"):
        assert stat.S_IMODE((root / folder).stat().st_mode) == 0o700
    run(root / "usr/bin/ktabled", "check", "-c", root / "etc/ktabled/ktabled.ini")
    check_installation(root / "usr", kafka, new_server, tmp_path)

    sh(*dpkg, "--purge", "ktabled")
    assert not (root / "usr/bin/ktabled").exists()
    assert not (root / "etc/ktabled/ktabled.ini").exists()
    assert (root / "var/lib/ktabled").exists()
