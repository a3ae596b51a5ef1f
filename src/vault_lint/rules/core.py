"""The rules that every profile has."""

from vault_lint.rules import (
    contents,
    filenames,
    frontmatter,
    links,
    references,
    review,
    schemas,
    suppressions,
    tags,
    upkeep,
)
from vault_lint.rules.rule import rules_in

CORE_RULES = rules_in(
    links, references, frontmatter, schemas, contents, filenames, upkeep, tags, suppressions, review
)
