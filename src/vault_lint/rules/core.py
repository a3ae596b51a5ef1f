"""The rules that every profile has."""

from vault_lint.rules import (
    callouts,
    contents,
    filenames,
    frontmatter,
    indexes,
    links,
    property_tags,
    property_types,
    references,
    retired_properties,
    review,
    schema_violations,
    suppressions,
    tags,
    upkeep,
)
from vault_lint.rules.rule import rules_in

CORE_RULES = rules_in(
    *(links, references),
    *(frontmatter, property_tags, schema_violations, property_types, retired_properties),
    *(contents, callouts, filenames, upkeep, tags, suppressions, review, indexes),
)
