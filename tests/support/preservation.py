"""Checks that editing a notebook keeps all that the edit does not touch."""

import collections
import json

import nbformat
from nbformat.v4.rwbase import rejoin_lines, strip_transient

from .routes import assert_succeeded


def assert_takes_one_cell_edits(route, notebook):
    """Change the first cell, then add one, holding the file to its old self after each."""
    before = notebook.raw()
    first = before["cells"][0]
    cleared = {"outputs": [], "execution_count": None} if first["cell_type"] == "code" else {}
    edited = {**before, "cells": [{**first, **cleared, "source": "edited"}, *before["cells"][1:]]}
    after_modify = {}

    results = route.run(
        notebook.modify(0, "edited"),
        lambda: after_modify.update(notebook.raw()),
        notebook.insert_code("added"),
    )

    assert_succeeded(results)
    after_insert = notebook.raw()
    assert _schema_errors(after_modify) <= _schema_errors(before)
    assert _schema_errors(after_insert) <= _schema_errors(before)
    assert "".join(after_insert["cells"].pop()["source"]) == "added"
    assert _content(after_modify, like=before) == _content(edited, like=before)
    assert _content(after_insert, like=before) == _content(edited, like=before)


def _schema_errors(raw):
    errors = nbformat.validator.iter_validate(json.loads(json.dumps(raw)))
    return collections.Counter((tuple(error.path), error.validator) for error in errors)


def _content(raw, like):
    """The notebook, apart from how its text is split into lines and from ids that needed repair."""
    notebook = strip_transient(rejoin_lines(nbformat.from_dict(raw)))
    ids = [cell.get("id") for cell in like["cells"]]
    for cell, old_id in zip(notebook.cells, ids, strict=True):
        if like["nbformat_minor"] >= 5 and (old_id is None or ids.count(old_id) > 1):
            cell.pop("id", None)
    return notebook
