"""Writes a report as JSON, and as one HTML page that needs no other file."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from service.evaluation.charts import PLOT_WH, charts_of
from service.evaluation.report import Report
from service.evaluation.tables import extent_of, labels_of, tables_of, tracking_tables_of

JSON_FILE, PAGE_FILE = "report.json", "report.html"


def write_report(report: Report, out: Path) -> None:
    templates = Environment(
        loader=PackageLoader("service.evaluation", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["base64"] = lambda content: b64encode(content).decode()
    page = templates.get_template("report.html").render(
        report=report,
        plot_wh=PLOT_WH,
        charts_of=charts_of,
        extent_of=extent_of,
        labels_of=labels_of,
        tables_of=tables_of,
        tracking_tables_of=tracking_tables_of,
    )
    out.mkdir(parents=True, exist_ok=True)
    (out / JSON_FILE).write_text(report.model_dump_json(indent=1) + "\n", "utf-8")
    (out / PAGE_FILE).write_text(page, "utf-8")
