"""The parts of docs/ that programs write."""

from pathlib import Path

END = "<!-- to here -->\n"


def fill_page(page: Path, command: str, text: str) -> None:
    """Replace what lies between the page's marks for that command."""
    begin = f"<!-- {command} writes from here -->\n"
    before, rest = page.read_text(encoding="utf-8").split(begin)
    page.write_text(f"{before}{begin}\n{text}\n{END}{rest.split(END)[1]}", encoding="utf-8")
