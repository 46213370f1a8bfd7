"""The manual says what the programs do."""

import re
import ssl
import textwrap

import pytest

from harness import BUILD, ROOT, run

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("*/README.md")])


def ini_blocks():
    for page in PAGES:
        text = page.read_text()
        for block in re.finditer(r"^ *```ini\n(.*?)^ *```", text, re.M | re.S):
            line = text.count("\n", 0, block.start()) + 1
            yield pytest.param(textwrap.dedent(block[1]), id=f"{page.name}:{line}")
    for path in ["ops/systemd/ktabled.ini", "man/ktabled.ini.5.scd"]:
        text = (ROOT / path).read_text()
        yield pytest.param(text.split("```")[1] if "```" in text else text, id=path)


def completed(block):
    """A whole file, with what a fragment leaves out. Loose settings are taken as a stream's."""
    if not re.match(r"(\s*#.*\n)*\s*\[", block):
        block = "[stream fragment]\n" + block
    sections = re.split(r"^(?=\[)", block, flags=re.M)
    for number, section in enumerate(sections):
        needs = {"[table": ["topic"], "[strea": ["from", "to"], "[kafka": ["bootstrap.servers"]}
        for name in needs.get(section[:6], []):
            if not re.search(rf"^({name}{'|partitions' * (name == 'from')}) *=", section, re.M):
                sections[number] += f"\n{name} = {name}{number}\n"

    joined = re.findall(r"^join *= *(\w+)", block, re.M)
    others = {f"[table {name}]": f"topic = {name}" for name in joined or ["fragment"]}
    others["[kafka]"] = "bootstrap.servers = broker"
    others["[secrets]"] = "\n".join(f"{n} = x" for n in set(re.findall(r"secret\.(\w+)", block)))
    if "avro" in block:
        others["[registry]"] = "url = http://registry"
    return "".join(sections) + "".join(f"\n{h}\n{b}\n" for h, b in others.items() if h not in block)


@pytest.mark.parametrize("block", list(ini_blocks()))
def test_a_snippet_is_a_valid_configuration(block, tmp_path):
    (tmp_path / "secret").write_text("filled-in\n")
    text = re.sub(r"\$\{file:.*?\}", f"${{file:{tmp_path}/secret}}", completed(block))
    authorities = ssl.get_default_verify_paths().openssl_capath
    text = re.sub(r"(ssl\.ca\.location *=).*", rf"\1 {authorities}", text)
    (tmp_path / "snippet.ini").write_text(text)
    variables = dict.fromkeys(re.findall(r"\$\{(\w+)\}", text), "filled-in")
    assert (
        "is valid" in run("ktabled", "check", "-c", tmp_path / "snippet.ini", env=variables).stdout
    )


@pytest.mark.parametrize("page", ["configuration.md", "metrics.md"])
def test_a_reference_matches_the_declarations(page):
    path = ROOT / "docs" / page
    assert "<!-- end -->" in path.read_text()
    assert run("man/reference", path).stdout == path.read_text(), "run `ninja -C build docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def commands_of(program):
    return re.findall(r"^  ([a-z]+)  ", run(program, "--help").stdout, re.M)


def options_of(program, command):
    return set(re.findall(r"--[a-z][a-z-]+", run(program, command, "--help").stdout))


@pytest.mark.parametrize(("program", "page"), [("ktabled", "ktabled.8"), ("ktable", "ktable.1")])
def test_a_man_page_has_every_command_and_option(program, page):
    shown = run("/usr/bin/man", "--warnings", "-l", BUILD / "man" / page, env={"MANWIDTH": "999"})
    assert not shown.stderr
    assert len(commands_of(program)) > 1
    for command in commands_of(program):
        assert re.search(rf"^ +{program} {command}\b", shown.stdout, re.M)
        assert options_of(program, command) <= set(re.findall(r"--[a-z-]+", shown.stdout))


def completions(*words):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _ktabled "$1" "${@: -1}"; echo "${COMPREPLY[*]}"
    """
    line = [BUILD / words[0], *words[1:]]
    return run("/bin/bash", "-c", script, ROOT / "ops/completion.sh", *line).stdout.split()


def test_the_shell_completes_commands_options_and_names(new_server, new_port):
    config = "[table users]\ntopic = a\n[stream orders]\nfrom = b\nto = c\n"
    server = new_server(config, new_port()).start()
    assert completions("ktabled", "") == commands_of("ktabled")
    assert completions("ktabled", "check", "--con") == ["--config", "--connect"]
    assert completions("ktabled", "sync", "-c", "") == []
    assert completions("ktabled", "sync", "-c", server.config_file, "--force", "") == ["users"]
    assert completions("ktabled", "sync", "-c", server.config_file, "users", "") == []

    ktable = ["ktable", "-s", server.socket]
    assert completions(*ktable, "re") == ["resume", "rebuild"]
    assert completions(*ktable, "get", "--fr") == ["--fresh"]
    assert completions(*ktable, "get", "--fresh", "") == ["users"]
    assert completions(*ktable, "pause", "") == ["orders"]
    assert completions(*ktable, "wait", "users", "") == ["users", "orders"]
    assert completions(*ktable, "status", "") == []
