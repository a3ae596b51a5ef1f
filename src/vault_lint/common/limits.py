"""How much of one file is read. docs/limits.md states these figures."""

MAX_FILE_BYTES = 64 * 1024 * 1024
MAX_YAML_CHARACTERS = 1024 * 1024
MAX_REPAIRED_CHARACTERS = 64 * 1024  # of invalid frontmatter
MAX_YAML_DEPTH = 64
MAX_YAML_VALUES = 200_000  # counted after aliases are expanded
MAX_BLOCK_DEPTH = 64  # lists, quotes and footnotes inside each other
MAX_SYMLINKED_FILES = 100_000
MAX_PATTERN_SECONDS = 1.0
MAX_SCHEMA_REFERENCES = 50_000  # followed for one note
