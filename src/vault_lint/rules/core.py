"""The rules that every profile has."""

from vault_lint.rules import callouts, contents, filenames, frontmatter, links, review, upkeep
from vault_lint.rules.rule import rules_in

CORE_RULES = rules_in(links, frontmatter, contents, callouts, filenames, upkeep, review)
