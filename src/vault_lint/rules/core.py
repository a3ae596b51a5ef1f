"""The rules that every profile has."""

from vault_lint.rules import (
    callouts,
    contents,
    filenames,
    frontmatter,
    links,
    property_types,
    references,
    review,
    schemas,
    suppressions,
    tags,
    upkeep,
)
from vault_lint.rules.rule import rules_in

CORE_RULES = rules_in(
    *(links, references, frontmatter, schemas, property_types),
    *(contents, callouts, filenames, upkeep, tags, suppressions, review),
)
