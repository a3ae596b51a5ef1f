"""The sections about links: what is broken or unused, and the shape of the graph."""

from typing import NamedTuple

from vault_lint.links.graph import graph_of
from vault_lint.model.counting import ranked, ratio
from vault_lint.model.sections import Column, Figure, Figures, Items, Section, Table, count_figure
from vault_lint.model.text import Span
from vault_lint.profiles.survey import NOTE
from vault_lint.status.facts import StatusFacts, counts_as_broken

_HUBS = 10
_MAPPED_NOTES = 60


class NoteMap(NamedTuple):
    """The best-linked notes, and the links among them."""

    notes: list[tuple[str, int, int]]  # each one's path, and how many files link to it and from it
    links: list[tuple[int, int]]  # indices into `notes`; a pair that links both ways is listed once


def links_section(facts: StatusFacts) -> Section:
    broken = sorted(
        (
            diagnostic.path,
            detail.start[0] if isinstance(diagnostic.at, Span) else 1,
            diagnostic.link.target if diagnostic.link else diagnostic.subject,
            diagnostic.rule,
        )
        for diagnostic, detail in facts.details
        if counts_as_broken(diagnostic)
    )
    figures = (
        count_figure("broken_count", "Broken links", len(broken), "error"),
        Figure("wanted_count", "Missing notes", len(facts.wanted)),
        count_figure("orphan_count", "Orphans", len(facts.orphans), "warning"),
        count_figure("isolated_count", "Isolated notes", len(facts.isolated), "warning"),
        Figure("unused_attachment_count", "Unused attachments", len(facts.unused_attachments)),
        Figure("empty_folder_count", "Empty folders", len(facts.empty_folders)),
    )
    where = (NOTE, Column("line", "Line", "number"))
    wanted = (Column("name", "Name"), Column("linking_notes", "Linking notes", "number"))
    blocks = (
        Table("broken", "Broken links", (*where, Column("target", "Target"), Column("rule", "")), broken),
        Table("wanted", "Most wanted missing notes", wanted, facts.wanted),
        Items("orphans", "Orphans: nothing links to them", facts.orphans, paths=True),
        Items("isolated", "Isolated: no links in or out", facts.isolated, paths=True),
        Items("unused_attachments", "Unused attachments", facts.unused_attachments, paths=True),
        Items("empty_folders", "Empty folders", facts.empty_folders, paths=True),
    )
    return Section("links", "Links", [Figures(figures), *blocks])


def _cluster_sizes(facts: StatusFacts) -> list[int]:
    """The size of each group of notes that links connect, in either direction."""
    outgoing, incoming = graph_of(facts.vault).outgoing, graph_of(facts.vault).incoming
    unseen, sizes = set(facts.notes), []
    while unseen:
        cluster = [unseen.pop()]
        for path in cluster:
            for other in (*outgoing.get(path, ()), *incoming.get(path, ())):
                if other in unseen:  # `&` would scan the whole table of a set that has shrunk
                    unseen.remove(other)
                    cluster.append(other)
        sizes.append(len(cluster))
    return sizes


def graph_section(facts: StatusFacts) -> Section:
    graph, notes, total = graph_of(facts.vault), set(facts.notes), len(facts.notes)
    reach = [len(graph.outgoing[path] & notes) for path in facts.notes]
    backlinks = {path: len(graph.incoming[path]) for path in facts.notes if path in graph.incoming}
    clusters = _cluster_sizes(facts)

    def share(key: str, label: str, count: int) -> Figure:
        return Figure(key, label, count, f"{count:,} ({ratio(100 * count, total, 0):.0f}%)")

    figures = (
        Figure("connections", "Note-to-note links", sum(reach)),
        Figure("mean_connections", "Mean per note", ratio(sum(reach), total)),
        share("linking_notes", "Linking out", sum(map(bool, reach))),
        share("linked_notes", "Linked to", len(backlinks)),
        Figure("clusters", "Clusters", len(clusters)),
        share("largest_cluster", "Largest cluster", max(clusters, default=0)),
    )
    columns = (
        NOTE,
        Column("incoming", "Links in", "number"),
        Column("outgoing", "Links out", "number"),
    )
    hubs = [
        (path, count, len(graph.outgoing[path])) for path, count in list(ranked(backlinks).items())[:_HUBS]
    ]
    return Section("graph", "Graph", [Figures(figures), Table("hubs", "Top hubs", columns, hubs)])


def note_map(facts: StatusFacts) -> NoteMap:
    graph = graph_of(facts.vault)
    incoming = {path: len(graph.incoming.get(path, ())) for path in facts.notes}
    linked = [path for path in facts.notes if incoming[path] or graph.outgoing[path]]
    linked.sort(key=lambda path: (-incoming[path], -len(graph.outgoing[path]), path))
    best = linked[:_MAPPED_NOTES]
    links = [
        (first, second)
        for second, path in enumerate(best)
        for first, other in enumerate(best[:second])
        if other in graph.outgoing[path] or path in graph.outgoing[other]
    ]
    return NoteMap([(path, incoming[path], len(graph.outgoing[path])) for path in best], links)
