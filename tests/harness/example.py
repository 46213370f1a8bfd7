"""A file of examples/, on topics of its own."""

import re

from harness.kafka import Kafka
from harness.programs import ROOT

EXAMPLES = ROOT / "examples"


class Example:
    """`topics` maps each name in the file to the one used. Those not given are created."""

    def __init__(
        self, kafka: Kafka, name: str, registry: str = "", topics: dict[str, str] | None = None
    ) -> None:
        self.topics = topics or {}

        def own_topic(setting: re.Match[str]) -> str:
            if setting["topic"] not in self.topics:
                compact = setting["name"] == "topic"
                self.topics[setting["topic"]] = kafka.topic(setting["topic"], compact=compact)
            return f"{setting['name']} = {self.topics[setting['topic']]}"

        text = (EXAMPLES / f"{name}.ini").read_text()
        text = re.sub(r"\[kafka\]\n.*\n", "", text).replace("http://localhost:8081", registry)
        self.config = re.sub(
            r"(?m)^(?P<name>topic|from|to|dead_letter) *= (?P<topic>.*)", own_topic, text
        )
