"""One view of each result, as blocks that `render/` turns into each medium. All wording is here."""
