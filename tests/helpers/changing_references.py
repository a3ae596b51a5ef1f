"""A vault in which each note holds one reference, for tests/helpers/changing_vaults.py."""


def query(text):
    return f"```dataview\nLIST FROM {text}\n```\n"


def scenario(swap, put, move):
    files = {
        ".obsidian/daily-notes.json": '{"folder": "Days", "template": "Forms/Day"}',
        ".obsidian/bookmarks.json": '{"items": [{"path": "Kale.md", "subpath": "#Sowing"}]}',
        "Kale.md": "## Sowing\n",
        ".gitignore": "private/\n",
        "Days/1.md": "One.\n",
        "Forms/Day.md": "Form.\n",
        "Crops/Leek.md": "Leeks.\n",
        "plot.png": "",
        "All.base": 'filters: file.inFolder("beds")\nviews:\n  - name: Sown\n',
        "view.md": "![[All.base#Sown]]\n",
        "source.md": query('"Crops"'),
        "link.md": query("[[Leek]]"),
        "ignored.md": query('"private"'),
        "banner.md": '---\nbanner: "![[plot.png]]"\n---\n',
    }
    edits = [
        swap(".obsidian/daily-notes.json", "Days", "Weeks"),
        swap("Kale.md", "Sowing", "Picking"),
        swap(".gitignore", "private", "other"),
        swap("All.base", "Sown", "Picked"),
        put("Days/1.md"),
        put("Beds/North.md", "A bed.\n"),
        put("plot.png"),
        move("Forms/Day.md", "Forms/Daily.md"),
        move("Crops/Leek.md", "Plants/Onion.md"),
    ]
    return files, edits
