"""The alerts and the dashboard of ops/monitoring, with a real Prometheus."""

import json
import math
import re
from contextlib import closing
from urllib.parse import urlencode

from harness import ROOT, Record, run, wait_until
from harness.blacklist import BlacklistJob, message, row
from harness.daemon import Daemon
from harness.web import PROMETHEUS, PROMTOOL

MONITORING = ROOT / "ops/monitoring"
ALERTS = (MONITORING / "alerts.yml").read_text()


def test_each_alert_fires_when_it_should_and_has_a_runbook_entry():
    cases = MONITORING / "alerts_test.yml"
    run(PROMTOOL, "test", "rules", cases)
    names = re.findall(r"- alert: (\w+)", ALERTS)
    assert names == re.findall(r"^## (Ktabled\w+)", (ROOT / "docs/runbook.md").read_text(), re.M)
    assert [name.lower() for name in names] == re.findall(r"runbook\.md#(\w+)", ALERTS)
    assert set(names) == set(re.findall(r'alertname="(\w+)"', cases.read_text()))


class Prometheus(Daemon):
    """Listens on `port`, and scrapes `target` five times a second."""

    def __init__(self, folder, port, target):
        super().__init__(folder)
        self._port = port
        job = {"job_name": "any", "static_configs": [{"targets": [target.address]}]}
        settings = {
            "global": {"scrape_interval": "200ms", "evaluation_interval": "200ms"},
            "rule_files": [str(MONITORING / "alerts.yml")],
            "scrape_configs": [job],
        }
        (folder / "prometheus.yml").write_text(json.dumps(settings))
        self.spawn()

    def command(self):
        return [
            PROMETHEUS,
            f"--config.file={self.folder}/prometheus.yml",
            f"--storage.tsdb.path={self.folder}/data",
            f"--web.listen-address={self._port.address}",
        ]


def test_prometheus_answers_every_panel_and_raises_an_alert(
    kafka, new_server, new_port, tmp_path, cleanup
):
    web, prometheus = new_port(), new_port()
    job = BlacklistJob(kafka)
    kafka.produce(job.table, [row("ann", "a")])
    server = new_server(job.config(), server={"http": web.address}).start().wait_ready()
    scraper = cleanup.enter_context(closing(Prometheus(tmp_path / "prometheus", prometheus, web)))
    scraper.wait_log("Server is ready")

    def has_answer(query):
        filled = query.replace("$instance", web.address).replace("$__rate_interval", "1m")
        status, body = prometheus.get("/api/v1/query?" + urlencode({"query": filled}))
        assert status == 200, body
        results = json.loads(body)["data"]["result"]
        return results and all(math.isfinite(float(result["value"][1])) for result in results)

    wait_until(lambda: has_answer("ktabled_build_info"), "the first scrape")
    kafka.produce(job.source, [message("ann", 1, "a"), message("ann", 2), Record("ann", b"{")])
    server.get("blacklist", "ann")

    panels = json.loads((MONITORING / "dashboard.json").read_text())["panels"]
    queries = [target["expr"] for panel in panels for target in panel.get("targets", [])]
    assert len(queries) >= 15
    queries += set(re.findall(r"ktabled_\w+", ALERTS))
    for query in [*queries, 'ALERTS{alertname="KtabledDeadLetters", alertstate="firing"}']:
        wait_until(lambda query=query: has_answer(query), query)
    assert not has_answer('ALERTS{alertname!="KtabledDeadLetters", alertstate="firing"}')
