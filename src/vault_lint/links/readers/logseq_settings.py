"""The settings in `logseq/config.edn` that affect the names of pages."""

import re
from typing import NamedTuple

from vault_lint.links.readers.project import Folder, Project

_USUAL_DATES = ("MMM do, yyyy", "yyyy-MM-dd", "yyyy_MM_dd")


class LogseqSettings(NamedTuple):
    folder: Folder  # that of the graph
    separator: str  # what stands for "/" in a file's name
    date_formats: tuple[str, ...]  # of the names of journals


def load_settings(project: Project) -> LogseqSettings:
    config = re.sub(r'("[^"\n]*+")|;.*+', r"\1", project.read_text(project.marker))  # without comments
    has_lowbars = re.search(r":file/name-format\s++:triple-lowbar", config)
    formats = re.findall(r':journal/page-title-format\s++"([^"]{1,40})"', config)
    return LogseqSettings(project.folder, "___" if has_lowbars else ".", (*formats, *_USUAL_DATES))
