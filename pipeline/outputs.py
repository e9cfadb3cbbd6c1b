"""The results that the stages leave in a folder, under the rule for replacing files."""

import zipfile
from pathlib import Path

from machiyomi.common.folders import OutputFolder

BUNDLE, METRICS, REPORT = "bundle.zip", "metrics.json", "report.html"
REPORTS = METRICS, REPORT
REFERENCE = "coach-reference.json"
_FIRST_RELEASE_MARKS = {
    METRICS: b'"danger_by_class": [',
    REPORT: b"<title>machiyomi evaluation</title>",
}


def results_folder(path: Path) -> OutputFolder:
    return OutputFolder(path, from_first_release=_as_first_written)


def _as_first_written(path: Path) -> bool:
    if path.name == BUNDLE:
        return zipfile.is_zipfile(path) and zipfile.Path(path, "manifest.json").exists()
    mark = _FIRST_RELEASE_MARKS.get(path.name)
    return mark is not None and mark in path.read_bytes()
