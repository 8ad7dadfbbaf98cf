"""A report's figures as rows of text, for the terminal and the page alike."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median

from models.evaluation.events import DEADLINE_S, AlarmFigures
from models.evaluation.metrics import Band
from models.evaluation.tracking import TrackFigures
from service.evaluation.modes import MODE_WORDS
from service.evaluation.report import Row, Section, TrackingRow

NO_FIGURE = "-"


@dataclass(frozen=True)
class Table:
    """The first `label_columns` name a row. `flagged` rows, by index, deserve attention."""

    title: str
    headers: list[str]
    rows: list[list[str]]
    label_columns: int
    flagged: list[int] = field(default_factory=list)


def tracking_tables_of(section: Section) -> list[Table]:
    """Of tracks and of alarms, where the section has them."""
    tracks = [labels_of(r) | track_cells(r.tracks) for r in section.tracking if r.tracks]
    alarms = [labels_of(r) | alarm_cells(r.alarms) for r in section.tracking if r.alarms]
    titled = {"Tracks, in per cent": tracks, f"Alarms, due within {DEADLINE_S:g} s": alarms}
    label_columns = max((len(labels_of(row)) for row in section.tracking), default=0)
    return [
        Table(title, list(lines[0]), [list(line.values()) for line in lines], label_columns)
        for title, lines in titled.items()
        if lines
    ]


def tables_of(section: Section) -> list[Table]:
    """Of boxes, the overall one first, where the section has them."""
    if not section.rows:
        return []
    tables = [_overall(section.rows)]
    if any(row.figures.people for row in section.rows):
        tables.append(_by_height(section.rows))
    return [*tables, _faults(section)] if section.faults else tables


def labels_of(row: Row | TrackingRow) -> dict[str, str]:
    """What sets a row apart, by column heading."""
    labels = {
        "Detector": row.detector,
        "Sensors": MODE_WORDS[row.sensors] if row.sensors else None,
        "Step": row.step if isinstance(row, Row) else None,
    }
    return {heading: label for heading, label in labels.items() if label is not None}


def extent_of(section: Section) -> str:
    """How many pictures and people there are; modes differ if some pictures have no partner."""
    if not section.rows:
        return _counted(max(row.frames for row in section.tracking), "frame", "frames")
    figures = max((row.figures for row in section.rows), key=lambda figures: figures.pictures)
    pictures = _counted(figures.pictures, "picture", "pictures")
    return f"{pictures}, {_counted(figures.people, 'person', 'people')}"


def percent(share: float | None, places: int = 1) -> str:
    return NO_FIGURE if share is None else f"{100 * share:.{places}f}"


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def track_cells(figures: TrackFigures) -> dict[str, str]:
    return {
        "HOTA": percent(figures.hota),
        "DetA": percent(figures.detection_accuracy),
        "AssA": percent(figures.association_accuracy),
        "MOTA": percent(figures.mota),
        "IDF1": percent(figures.idf1),
        "Id switches": f"{figures.id_switches:,}",
        "Missed boxes": f"{figures.missed_boxes:,}",
        "False boxes": f"{figures.false_boxes:,}",
    }


def alarm_cells(figures: AlarmFigures) -> dict[str, str]:
    """The delays are those of every event that got an alarm, late or not."""
    delays_s, rate = figures.delays_s + figures.late_delays_s, figures.false_per_hour
    return {
        "Watched": f"{figures.watched_s:,.0f} s",
        "Events": f"{figures.events:,}",
        "Found": f"{figures.found:,}",
        "Missed": f"{figures.missed:,}",
        "Late": f"{figures.late:,}",
        "False": f"{figures.false:,}",
        "False per hour": NO_FIGURE if rate is None else f"{rate:,.1f}",
        "Median delay": f"{median(delays_s):.1f} s" if delays_s else NO_FIGURE,
        "Longest delay": f"{max(delays_s):.1f} s" if delays_s else NO_FIGURE,
    }


def _overall(rows: Sequence[Row]) -> Table:
    headings = list(labels_of(rows[0]))
    headers = ["AP50", "Miss rate", "Threshold", "Precision", "Recall", "False boxes", "F1"]
    lines = []
    for row in rows:
        figures, point, best = row.figures, row.figures.operating, row.figures.best
        lines.append(
            [
                *labels_of(row).values(),
                percent(figures.ap50),
                percent(figures.miss_rate, 2),
                f"{point.threshold:.2f}",
                percent(point.precision),
                percent(point.recall),
                f"{point.false_boxes:,}",
                percent(point.f1),
                f"{percent(best.f1)} at {best.threshold:.2f}" if best else NO_FIGURE,
            ]
        )
    return Table("Overall, in per cent", [*headings, *headers, "Best F1"], lines, len(headings))


def _by_height(rows: Sequence[Row]) -> Table:
    headings = list(labels_of(rows[0]))
    columns = zip(*(row.figures.by_height for row in rows), strict=True)
    headers = [_band_name(max(bands, key=lambda band: band.people)) for bands in columns]
    lines = [[*labels_of(row).values(), *map(_band_cell, row.figures.by_height)] for row in rows]
    title = "AP50 / miss rate by height (number of people)"
    return Table(title, headings + headers, lines, len(headings))


def _band_name(band: Band) -> str:
    span = f"{band.from_px}-{band.to_px - 1}" if band.to_px else f"{band.from_px}+"
    return f"{span} px ({band.people:,})"


def _band_cell(band: Band) -> str:
    return f"{percent(band.ap50)} / {percent(band.miss_rate)}" if band.people else NO_FIGURE


def _faults(section: Section) -> Table:
    headings = ["Detector", "Faulty sensor", "Fault"]
    headers = ["Faulty alone", "Sound alone", "Both", "Gain", "Verdict"]
    lines = [
        [
            row.detector,
            MODE_WORDS[row.sensor],
            row.fault.value,
            *map(percent, (row.faulty_alone, row.sound_alone, row.both)),
            f"{100 * row.gain:+.1f}",
            "worse" if row.worse else "holds",
        ]
        for row in section.faults
    ]
    worse = [index for index, row in enumerate(section.faults) if row.worse]
    title = (
        f"AP50 with a fault: both is worse than the better alone in {len(worse)} of {len(lines)}"
    )
    return Table(title, headings + headers, lines, len(headings), worse)
